// Choosing among a recording's runs, and saying how to export one.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/source.h"
#include "xctrace/capture.h"

namespace corr::xctrace {

using RunReader = std::function<std::unique_ptr<Source>(std::uint32_t run)>;

// Reads the wanted run, else the last that has samples, and lists all runs in the result. A run that cannot
// be read spoils no other.
std::unique_ptr<Source> read_chosen_run(const Capture& capture, std::optional<std::uint32_t> wanted,
                                        const RunReader& read);

std::uint64_t samples_in(const Recording& recording);

// The arguments of `xctrace` that export a table of a run, or with no table the table of contents.
std::vector<std::string> export_arguments(const std::string& bundle, std::uint32_t run,
                                          std::string_view table);

std::string export_command(const std::string& bundle, std::uint32_t run, std::string_view table);

// The commands, one a line, that export these tables and their table of contents into a folder.
std::string export_commands(const std::string& bundle, std::uint32_t run,
                            const std::vector<std::string>& tables);

}  // namespace corr::xctrace
