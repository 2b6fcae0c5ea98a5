// corr on perf.data. Each part prints a table, and throws Error if corr's counts are wrong.
#pragma once

#include <string>
#include <vector>

#include "bench/measure/measure.h"

namespace corr::bench {

// Live recordings, against `perf report`. Recordings already in `folder` are used again.
void compare_with_perf(const std::string& folder);

// Synthetic recordings, against ones a tenth of their size.
void measure_scaling(const std::string& folder);

Cost best_cost_of(const std::vector<std::string>& command);

}  // namespace corr::bench
