// CSV from flat JSON objects, so that the two formats cannot drift apart. Private to report/.
#pragma once

#include <iosfwd>

#include "report/json_parts.h"

namespace corr {

void write_csv_header(std::ostream& out, const Json& fields);

// Null is an empty cell and a list is joined by spaces. Text stays text: control characters are spelt out,
// and what a spreadsheet would run as a formula gets a leading apostrophe.
void write_csv_row(std::ostream& out, const Json& fields);

}  // namespace corr
