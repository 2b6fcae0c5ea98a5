// What a join would estimate at every window at once. A window keeps the pairs no further apart than its
// width, and scales each thread's back up to the weight of all that thread's pairs.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "correlate/function_index.h"
#include "correlate/pairing.h"

namespace corr {

// Windows grow by half octaves from 128 ns. The last has no limit, and counts every pair once.
using WindowIndex = unsigned;
inline constexpr WindowIndex every_pair_window = 63;

// The narrowest window that holds a distance.
inline WindowIndex window_of(Nanoseconds distance) {
  const Nanoseconds floored = std::max<Nanoseconds>(distance, 127);
  const auto octave = static_cast<unsigned>(std::bit_width(floored)) - 1;
  return std::min(every_pair_window, 2 * octave + static_cast<unsigned>(floored >> (octave - 1) & 1) - 13);
}

inline Nanoseconds width_of(WindowIndex window) {
  return window == every_pair_window ? no_time
                                     : (Nanoseconds{128} + 64 * Nanoseconds{window % 2}) << window / 2;
}

// PMIs that share a time sample rise and fall together, so each time sample is one observation.
struct Mass {
  double weight = 0;
  double squares = 0;  // Of each time sample's weight.
  double ahead = 0;    // The part of `weight` whose time sample came after its PMI.

  Mass& operator+=(const Mass& other) {
    weight += other.weight;
    squares += other.squares;
    ahead += other.ahead;
    return *this;
  }
};

// The sampling variance of a part's share of the whole.
double variance_of_share(const Mass& part, const Mass& whole);

struct WindowEstimate {
  WindowIndex window = 0;
  std::vector<Mass> rows;  // In the order of WindowTable::functions.
  Mass total;
  double distance = 0;   // Weight times distance, summed.
  double stretched = 0;  // The weight of threads with no pair this close, which use their closest.
  double thin = 0;       // The weight of threads with too few pairs this close to be scaled up fairly.
  double at_edges = 0;   // The weight of time samples with one neighbour in another function,
  double fleeting = 0;   // and with both.
  std::uint64_t time_samples = 0;

  double share_of(std::size_t row) const { return rows[row].weight / total.weight; }
  double mean_distance() const { return distance / total.weight; }
};

struct WindowTable {
  std::vector<std::uint32_t> functions;
  std::vector<WindowEstimate> windows;  // Narrowest first, then every pair. Empty if no pair has weight.
};

// `limit` is the furthest that any pair is apart.
WindowTable tabulate_windows(std::span<const Track> tracks, const FunctionIndex& functions,
                             Nanoseconds limit);

}  // namespace corr
