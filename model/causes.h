// Which kind of instruction can raise an event.
#pragma once

#include "model/counts.h"
#include "model/source.h"

namespace corr {

// `none` for an event that any instruction can raise, such as cycles, and for one corr does not know.
CauseKind cause_kind_of(const EventCounts& event);

}  // namespace corr
