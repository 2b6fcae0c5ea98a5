// The `xctrace export` command lines that corr runs or suggests.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace corr::xctrace {

// The arguments of `xctrace` that export a table of a run, or with no table the table of contents.
std::vector<std::string> export_arguments(const std::string& bundle, std::uint32_t run,
                                          std::string_view table);

std::string export_command(const std::string& bundle, std::uint32_t run, std::string_view table);

// The commands, one a line, that export these tables and their table of contents into a folder.
std::string export_commands(const std::string& bundle, std::uint32_t run,
                            const std::vector<std::string>& tables);

}  // namespace corr::xctrace
