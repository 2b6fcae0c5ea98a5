// What stands in for the decoder in a build without libipt.
#pragma once

#include "linuxperf/aux_trace.h"
#include "linuxperf/pt/traced_events.h"

namespace corr::linuxperf::pt {

// It refuses a request that needs the trace, and adds a warning to one that only includes it.
std::unique_ptr<TraceDecoder> explain_missing_libipt(const TracedEvents& events, Recording& recording);

}  // namespace corr::linuxperf::pt
