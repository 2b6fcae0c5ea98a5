#include "linuxperf/attr_totals.h"

namespace corr::linuxperf {

Event describe_attr(const Attr& attr, const AttrTotals& totals) {
  const bool is_timer = attr.is_timer();
  Event event{.name = attr.name,
              .kind = is_timer ? EventKind::timer : EventKind::overflow,
              .unit = is_timer || attr.is_off_cpu() ? Unit::nanoseconds : Unit::events,
              .samples = totals.samples,
              .weight = totals.weight,
              .samples_without_pc = totals.without_pc};
  if (totals.read_beside_leader > 0) event.kind = EventKind::reading;
  if (totals.samples > 0 && !totals.weight_varies && (is_timer || !attr.has(attr_flag::frequency))) {
    event.period = totals.first_weight;
  } else if (event.kind != EventKind::reading && !attr.has(attr_flag::frequency) &&
             attr.period_or_frequency != 0) {
    event.period = attr.period_or_frequency;
  }
  if (attr.is_off_cpu()) event.period.reset();
  // The kernel raises software events and tracepoints at the instruction itself.
  const bool is_synchronous = !attr.is_hardware() && !is_timer;
  const bool is_mostly_exact = totals.exact > 0 && totals.exact >= totals.samples - totals.samples / 10;
  event.is_precise = event.kind == EventKind::overflow && (is_synchronous || is_mostly_exact);
  event.is_carrier = event.name.starts_with("dummy") || event.name.starts_with("intel_pt/") ||
                     event.name.starts_with("arm_spe");
  return event;
}

void report_missing_fields(const AttrTable& attrs, std::span<const AttrTotals> totals, Recording& recording) {
  for (std::size_t i = 0; i < attrs.size(); ++i) {
    const Attr& attr = attrs[i];
    if (attr.reads_counters() || attr.is_off_cpu()) continue;
    if (attr.has(attr_flag::frequency) && !attr.samples(field::period) && !attr.is_timer()) {
      recording.diagnostics.add(Severity::warning, "periods_unknown",
                                "samples of " + attr.name +
                                    " were taken by frequency and hold no period, so each weighs 1; "
                                    "record without --no-period, or with -c",
                                totals[i].samples);
    }
    if (i == 0 && attrs.size() > 1 && !attrs.samples_have_ids()) {
      recording.diagnostics.add(Severity::warning, "sample_events_unknown",
                                "samples do not say which event they are of, so all count as " + attr.name,
                                totals[i].samples);
    }
  }
}

}  // namespace corr::linuxperf
