// Gives counter samples what only the trace knows: the call stack, and the path that led to the interrupt.
#pragma once

#include "linuxperf/pt/decoder/locations.h"
#include "linuxperf/pt/decoder/replay.h"

namespace corr::linuxperf::pt {

// Delivers each sample once: through placed_sample, or plainly if the trace does not cover it. The trace is
// decoded twice, to find the positions and then to look around them, so that no history need be stored.
GapLog deliver_placed_samples(const Decoding& decoding, const std::vector<Sample>& samples,
                              const ReadRequest& request, TracedLocations& locations, SampleSink& sink);

}  // namespace corr::linuxperf::pt
