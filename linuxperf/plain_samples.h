// A short way through the samples that say only where, when and how much, which are nearly all the records of
// most recordings. They come in batches, so that the loops over them are tight. SampleDecoder gives the same
// values for them, and reads every other sample.
#pragma once

#include <array>

#include "core/model/source.h"
#include "linuxperf/container.h"
#include "linuxperf/sample_record.h"

namespace corr::linuxperf {

struct PlainSample {
  RecordContext context;
  std::uint64_t ip = 0;
  std::uint64_t weight = 0;
  std::uint32_t attr = 0;
  std::uint16_t misc = 0;
};

class PlainSamples {
 public:
  explicit PlainSamples(const Container& container) : container_(container) {}

  // Takes up to a batch from the front of the stream. Empty if another kind of record comes next, or if the
  // stream must first read more. Valid until the next call.
  std::span<const PlainSample> take(RecordStream& stream);

 private:
  // Where a plain attr's samples keep their fields. The PC, the thread and the time always stand together.
  struct Layout {
    bool is_plain = false;
    std::size_t ip = 0;
    std::size_t cpu = 0;     // 0 if there is none.
    std::size_t period = 0;  // Likewise.
    std::size_t size = 0;
    std::uint64_t implied_period = 0;
  };

  static Layout layout_of(const Attr& attr);

  const Container& container_;
  std::vector<Layout> layouts_;  // By attr.
  std::array<PlainSample, samples_per_batch> batch_;
};

}  // namespace corr::linuxperf
