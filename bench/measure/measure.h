// The time and memory that a piece of work takes, measured in a process of its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace corr::bench {

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  double mebibytes = 0;  // Peak resident memory.
};

// A child starts with its parent's peak memory, so a benchmark should also make its inputs this way. Throws
// Error if the work throws.
Cost cost_in_child(const std::function<void()>& work);

// Its output is discarded. Throws Error if it fails.
Cost cost_of_program(std::vector<std::string> command);

// Throws Error if it fails.
std::string output_of(const std::vector<std::string>& command, const std::string& input = {});

// The best run of each program. They take turns, so that a slow spell of the machine falls on all alike.
std::vector<Cost> fastest_in_turns(int runs, const std::vector<std::vector<std::string>>& commands);

// A table of those, for `peer` and for `corr` run on `input` with each list of arguments.
void print_against_peer(int runs, const std::vector<std::string>& peer,
                        const std::vector<std::vector<std::string>>& arguments, const std::string& corr,
                        const std::string& input);

Cost fastest_of(int runs, const std::function<Cost()>& measure);

}  // namespace corr::bench
