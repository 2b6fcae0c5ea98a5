// The parts of `corr record --simulate`: Valgrind's command line, and what is made of the files that it
// leaves.
#pragma once

#include <string>
#include <vector>

#include "cli/record/recorder.h"
#include "cli/record/running_builds.h"

namespace corr::record {

// Reads "D1=48K,12,64" into `simulation`. Throws UsageError.
void set_cache(const std::string& value, SimulationRequest& simulation);

// Everything but where Valgrind writes. Throws Error if --only names several of the program's functions.
std::vector<std::string> callgrind_options(const Request& request);

// NAME=value, of the length that starts the program's stack at the same place in a page whatever its folder
// and environment. That place decides which cache sets the stack competes for.
std::string stack_padding(const std::vector<std::string>& command);

// Writes Callgrind's files as one, with the build id of each object. Returns the number of instructions.
std::uint64_t join_parts(const std::vector<std::string>& paths, RunningBuilds& builds,
                         const std::string& only_function, const std::string& output);

}  // namespace corr::record
