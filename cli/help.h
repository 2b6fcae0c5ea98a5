// The texts of --help and --version.
#pragma once

#include "cli/command.h"

namespace corr::cli {

std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);
std::string version_text();

}  // namespace corr::cli
