// What a join would estimate at every window at once. A window keeps the pairs no further apart than its
// width, and scales each thread's back up to the weight of all that thread's pairs.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "correlate/function_index.h"
#include "correlate/pairing.h"

namespace corr {

// Windows grow by half octaves from 127 ns; the last has no limit.
using WindowIndex = unsigned;
inline constexpr WindowIndex window_count = 64;

// The narrowest window that holds a distance.
inline WindowIndex window_of(Nanoseconds distance) {
  if (distance < 128) return 0;
  const auto octave = static_cast<unsigned>(std::bit_width(distance)) - 1;
  return std::min(window_count - 1,
                  2 * (octave - 7) + 1 + static_cast<unsigned>(distance >> (octave - 1) & 1));
}

inline Nanoseconds width_of(WindowIndex window) {
  return window == window_count - 1 ? no_time
                                    : (Nanoseconds{128} + 64 * Nanoseconds{window % 2}) << window / 2;
}

// PMIs that share a time sample rise and fall together, so each time sample is one observation.
struct Mass {
  double weight = 0;
  double squares = 0;  // Of each time sample's weight.

  Mass& operator+=(const Mass& other) {
    weight += other.weight;
    squares += other.squares;
    return *this;
  }
};

// The sampling variance of a part's share of the whole.
double variance_of_share(const Mass& part, const Mass& whole);

struct WindowEstimate {
  std::vector<Mass> rows;  // In the order of WindowTable::functions.
  Mass total;
  double distance = 0;      // Weight times distance, summed.
  double close_weight = 0;  // Before scaling.
  double stretched = 0;     // The weight of threads with no pair this close, which use their closest.
  std::uint64_t time_samples = 0;

  double share_of(std::size_t row) const { return rows[row].weight / total.weight; }
  double mean_distance() const { return distance / total.weight; }
};

struct WindowTable {
  std::vector<std::uint32_t> functions;
  std::vector<WindowEstimate> windows;  // The last holds every pair. Empty if no pair has weight.
};

WindowTable tabulate_windows(std::span<const Track> tracks, const FunctionIndex& functions,
                             Nanoseconds limit);

}  // namespace corr
