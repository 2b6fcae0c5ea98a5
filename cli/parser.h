// Applies a command line to a command's options.
#pragma once

#include "cli/command.h"

namespace corr::cli {

enum class Parsed { run, help };

// `arguments` follow the command's name. Throws UsageError.
Parsed parse_arguments(const Command& command, std::vector<std::string> arguments);

}  // namespace corr::cli
