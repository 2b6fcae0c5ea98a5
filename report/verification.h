// The report of `corr info --verify`.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "report/table.h"

namespace corr {

struct VerificationReport {
  std::string input;
  std::uint64_t samples_compared = 0;
  std::vector<std::string> differences;
};

void write_verification_text(std::ostream& out, const VerificationReport& report, const TextStyle& style);
void write_verification_json(std::ostream& out, const VerificationReport& report);

}  // namespace corr
