// Compares what two readers made of one run.
#pragma once

#include "xctrace/instruments.h"

namespace corr::xctrace {

// Compares the target, the events, and every sample's time, thread, core, weight, PC, image and callers.
// Names are left out: xctrace demangles them in its own way, and looks for more in dSYMs.
Verification compare_readings(Source& native, Source& exported);

}  // namespace corr::xctrace
