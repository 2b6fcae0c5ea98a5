// The table of contents of an export: `xctrace export --toc`.
#pragma once

#include <pugixml.hpp>

#include "xctrace/capture.h"

namespace corr::xctrace {

// Adds the runs of a <trace-toc>, and returns their numbers in its order. Throws Error if another table
// of contents has described one of them differently.
std::vector<std::uint32_t> read_contents(pugi::xml_node contents, Capture& capture);

// An <info> element, which some scripts put before their exports with nothing around it.
void read_run_info(pugi::xml_node info, CapturedRun& run);

}  // namespace corr::xctrace
