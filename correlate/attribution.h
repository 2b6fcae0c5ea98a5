// Counts each paired PMI at the PC of a time sample. A PMI keeps its own weight, thread, core and time, so
// every total stays a whole number and adds up.
#pragma once

#include "correlate/fold.h"
#include "correlate/window_table.h"

namespace corr {

// A PMI within `window` of its partner takes that partner's PC. The others are dealt out, in time order, to
// those same time samples in proportion to their weight. `variance_factors` has an entry per function.
void attribute_track(const Track& track, WindowIndex window, const FunctionIndex& functions,
                     std::span<const double> variance_factors, Fold& fold);

}  // namespace corr
