// Counts each paired PMI at the PC of a time sample. A PMI keeps its own weight, thread, core and time, so
// every total stays a whole number and adds up.
#pragma once

#include "correlate/fold.h"
#include "correlate/window_table.h"

namespace corr {

// With every_pair_window, each PMI takes its partner's PC. With another, the PMIs are dealt out in time order
// to the time samples of the pairs inside it, in proportion to their votes. `variance_factors` has an entry
// per function.
void attribute_track(const Track& track, WindowIndex window, const FunctionIndex& functions,
                     std::span<const double> variance_factors, Fold& fold);

}  // namespace corr
