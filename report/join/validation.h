// The report of `corr pmi --validate-join`.
#pragma once

#include <iosfwd>

#include "correlate/validate.h"
#include "report/table.h"

namespace corr {

void write_validation_text(std::ostream& out, const JoinValidation& validation, const TextStyle& style);
void write_validation_json(std::ostream& out, const JoinValidation& validation,
                           const Diagnostics& diagnostics);
void write_validation_csv(std::ostream& out, const JoinValidation& validation);

}  // namespace corr
