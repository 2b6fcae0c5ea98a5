// The second pass over a recording: delivers its samples, located, and its discontinuities.
#pragma once

#include "linuxperf/locator.h"
#include "linuxperf/scan.h"

namespace corr::linuxperf {

// Returns the number of samples delivered without their stack because it was damaged.
std::uint64_t read_samples(const Contents& contents, Locator& locator, Recording& recording,
                           const ReadRequest& request, const Progress& progress, SampleSink& sink);

}  // namespace corr::linuxperf
