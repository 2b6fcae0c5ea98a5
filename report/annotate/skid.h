// Guesses which instruction raised an event whose sample landed a little later.
#pragma once

#include "report/annotate/annotation.h"

namespace corr {

// Fills `likely_causes` and `caused` for the event with this index, unless its PCs are exact or any
// instruction can raise it. No count moves.
void hint_at_causes(std::vector<AnnotatedInstruction>& instructions, const EventCounts& event,
                    std::size_t index);

}  // namespace corr
