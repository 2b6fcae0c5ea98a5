// `--format html`: one page that needs no other file and no network.
#pragma once

#include <cstddef>
#include <iosfwd>

#include "report/hot_spots.h"

namespace corr {

struct Comparison;

// Load the profile with every event, stacks, threads, cores, lines and these. The page says what it lacks.
inline constexpr std::size_t html_time_slots = 240;
inline constexpr std::size_t html_listed_functions = 30;

void write_hot_spots_html(std::ostream& out, const HotSpots& report);
void write_comparison_html(std::ostream& out, const Comparison& comparison);

}  // namespace corr
