// The program as a whole: choosing a command, and turning errors into messages and exit statuses.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace corr::cli {

inline constexpr std::string_view program_summary =
    "Which instruction caused these events, how sure is that, and did it get worse?";

// Returns the exit status.
int run_program(std::vector<std::string> arguments);

}  // namespace corr::cli
