// The Intel PT decoder, as the perf.data reader sees it. This folder is built only with libipt.
#pragma once

#include "linuxperf/aux_trace.h"
#include "linuxperf/pt/config.h"
#include "linuxperf/pt/traced_events.h"

namespace corr::linuxperf::pt {

// Nothing is read until a request needs it.
std::unique_ptr<TraceDecoder> open_intel_pt(Contents& contents, const TraceConfig& config,
                                            const TracedEvents& events, Recording& recording,
                                            const OpenOptions& options);

}  // namespace corr::linuxperf::pt
