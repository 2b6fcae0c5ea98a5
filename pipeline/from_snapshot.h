// Answers a request from a snapshot's counts instead of from samples.
#pragma once

#include "correlate/count.h"
#include "model/profile.h"

namespace corr {

// The snapshot with one EventCounts per choice. Throws Error for a request that needs the samples.
Profile select_from_snapshot(Profile snapshot, const std::vector<EventChoice>& choices,
                             const CountRequest& request);

}  // namespace corr
