// Names events, for files that store no names.
#pragma once

#include <string>

#include "linuxperf/attrs.h"
#include "linuxperf/features.h"

namespace corr::linuxperf {

// The stored name if there is one, else what perf would call it: `cycles:u`, `cpu_atom/cycles/`, `r1d1`.
std::string name_of_attr(const Attr& attr, const Features& features);

}  // namespace corr::linuxperf
