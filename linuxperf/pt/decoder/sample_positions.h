// Finds where in the trace each counter sample was taken.
//
// A counter's interrupt shows in the trace as an asynchronous branch from the sample's own PC, which fixes
// the position exactly. Failing that, the position is the run of that PC nearest to the sample's time, and
// is only as good as the trace's clock.
#pragma once

#include "linuxperf/pt/decoder/replay.h"

namespace corr::linuxperf::pt {

struct SamplePosition {
  // Each block that runs and each asynchronous branch is one moment of replay_in_order, counted from 1.
  std::uint64_t moment = 0;
  std::uint64_t address = 0;
  std::size_t sample = 0;
  TracePlacement::Method method = TracePlacement::Method::time;
};

struct SamplePositions {
  std::vector<SamplePosition> found;  // By moment. A sample that the trace does not cover has none.
  GapLog log;
};

SamplePositions find_sample_positions(const Decoding& decoding, const std::vector<Sample>& samples,
                                      const Recording& recording);

}  // namespace corr::linuxperf::pt
