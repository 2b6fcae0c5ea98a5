// Rows that look at call stacks. In each, a sample counts once per row however often the row recurs.
#pragma once

#include <string>
#include <vector>

#include "correlate/rows.h"

namespace corr {

// Every row on a sample's stack gets its weight; Row::self has the usual count.
std::vector<Row> inclusive_rows(const Profile& profile, const EventCounts& event, GroupBy by);

// The innermost caller of `function` that is not `function` itself, so the rows add up to its inclusive
// weight, less the stacks that end in it. With `by` line or pc, the call sites.
std::vector<Row> caller_rows(const Profile& profile, const EventCounts& event, GroupBy by,
                             const std::string& function);

// What the innermost call of `function` was calling. Its own row is its self weight, so the rows add up to
// its inclusive weight.
std::vector<Row> callee_rows(const Profile& profile, const EventCounts& event, GroupBy by,
                             const std::string& function);

// The full name of the one function on `event`'s stacks that `wanted` stands for: its whole name, its name
// without parameters, or a part of it. Throws Error when there is none, or several.
std::string find_function(const Profile& profile, const EventCounts& event, const std::string& wanted);

}  // namespace corr
