// Chooses the join's window from the data. The timer is independent of the PMIs, so the pairs that happen to
// lie close together are a fair sample of them all: a narrower window has less bias and more noise.
#pragma once

#include <vector>

#include "correlate/window_table.h"

namespace corr {

// Weight by function.
struct Estimate {
  std::vector<Mass> functions;
  std::vector<double> bias;  // The weight that each function would lose if every pair were at distance zero.
  Mass total;
  double thin = 0;  // As in WindowEstimate.
  std::uint64_t time_samples = 0;

  explicit Estimate(std::size_t function_count) : functions(function_count), bias(function_count) {}

  // `position` is in table.windows.
  void add(const WindowTable& table, std::size_t position);
  double share_of(std::size_t function) const { return functions[function].weight / total.weight; }
};

// One less the overlap of two estimates' shares.
double distance_between(const Estimate& a, const Estimate& b);

// For each function, a factor that moves its weight towards what pairs at distance zero would give. The
// factors are 1 unless that move stands well clear of the noise.
std::vector<double> extrapolation_factors(const Estimate& estimate);

struct AdaptivePlan {
  std::vector<WindowIndex> windows;  // One per track.
  Estimate narrowed;
  Estimate every_pair;
  WindowIndex typical_window = every_pair_window;  // That of the heaviest group of threads.
};

// `tracks` are paired, one per thread.
AdaptivePlan plan_windows(std::span<const Track> tracks, const FunctionIndex& functions, Nanoseconds limit);

}  // namespace corr
