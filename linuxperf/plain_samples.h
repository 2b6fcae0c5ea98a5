// A short way through the samples that say only where, when and how much, which are nearly all the records of
// most recordings. They come in runs of one thread, so that the loops over them are tight. SampleDecoder
// gives the same values for them, and reads every other sample.
#pragma once

#include <array>

#include "core/model/source.h"
#include "linuxperf/container.h"

namespace corr::linuxperf {

struct PlainSample {
  std::uint64_t ip = 0;
  Nanoseconds time = 0;
  std::uint64_t weight = 0;
  std::uint32_t cpu = unset;
};

// Samples that follow each other in the file, and what they have in common.
struct SampleRun {
  std::uint32_t attr = 0;
  std::uint32_t pid = unset;
  std::uint32_t tid = unset;
  std::uint16_t misc = 0;
  std::span<const PlainSample> samples;
};

class PlainSamples {
 public:
  explicit PlainSamples(const Container& container) : container_(container) {}

  // Takes at most a batch from the front of the stream. Empty if another kind of record comes next, or if the
  // stream must first read more. Valid until the next call.
  SampleRun take(RecordStream& stream);

 private:
  // Which words of its body a sample keeps its fields in. The thread and the time follow the PC.
  struct Layout {
    bool is_plain = false;
    std::size_t ip = 0;
    std::size_t id = 0;      // Where samples have none, the thread stands in.
    std::size_t cpu = 0;     // 0 if there is none.
    std::size_t period = 0;  // Likewise.
    std::size_t least_size = 0;
    std::uint64_t implied_period = 0;
  };

  static Layout layout_of(const Attr& attr, const AttrTable& attrs);

  const Container& container_;
  std::vector<Layout> layouts_;  // By attr.
  std::array<PlainSample, samples_per_batch> batch_;
};

}  // namespace corr::linuxperf
