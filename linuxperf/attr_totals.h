// What the scan counts of each attr's samples, and the event that this makes of it.
#pragma once

#include "core/model/recording.h"
#include "linuxperf/attrs.h"

namespace corr::linuxperf {

struct AttrTotals {
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;
  std::uint64_t exact = 0;
  std::uint64_t without_pc = 0;
  std::uint64_t read_beside_leader = 0;
  std::uint64_t first_weight = 0;
  bool weight_varies = false;

  void add(std::uint64_t sample_weight, std::uint16_t sample_misc) {
    if (samples++ == 0) first_weight = sample_weight;
    weight += sample_weight;
    if (sample_weight != first_weight) weight_varies = true;
    if ((sample_misc & misc::exact_ip) != 0) ++exact;
  }
};

Event describe_attr(const Attr& attr, const AttrTotals& totals);

// Warns of samples that do not say their period or their event.
void report_missing_fields(const AttrTable& attrs, std::span<const AttrTotals> totals, Recording& recording);

}  // namespace corr::linuxperf
