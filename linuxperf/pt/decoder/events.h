// The trace as the model's trace events.
#pragma once

#include "linuxperf/pt/decoder/locations.h"
#include "linuxperf/pt/decoder/replay.h"

namespace corr::linuxperf::pt {

// Each event goes to the sink as it is decoded; none is kept.
GapLog deliver_trace_events(const Decoding& decoding, TracedLocations& locations, SampleSink& sink);

}  // namespace corr::linuxperf::pt
