// Chooses between the decoder and, in a build without libipt, its stand-in.
#pragma once

#include "linuxperf/aux_trace.h"
#include "linuxperf/pt/config.h"

namespace corr::linuxperf::pt {

// As open_trace, for a trace whose configuration is already known.
std::unique_ptr<TraceDecoder> open_decoder(Contents& contents, const TraceConfig& config,
                                           Recording& recording, const OpenOptions& options);

}  // namespace corr::linuxperf::pt
