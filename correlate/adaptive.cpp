#include "correlate/adaptive.h"

#include <cmath>

namespace corr {
namespace {

// Fewer time samples than this cannot even say how noisy they are.
constexpr std::uint64_t least_time_samples = 30;

// A thread chooses its own window only if it is a large part of the whole. Among many alike, each would
// accept a bias that they all share, while their noise averages out.
constexpr std::size_t own_window_pmis = 2000;
constexpr std::size_t own_window_parts = 5;

double noise_of(const WindowEstimate& estimate) {
  double variance = 0;
  for (const Mass& row : estimate.rows) variance += variance_of_share(row, estimate.total);
  return variance;
}

// The squared distance between two windows' shares, less what chance would explain.
double drift_between(const WindowEstimate& narrow, const WindowEstimate& wide, double margin) {
  const double per_observation = narrow.total.squares / (narrow.total.weight * narrow.total.weight);
  double squared = 0;
  double chance = 0;
  double chance_spread = 0;
  for (std::size_t row = 0; row < wide.rows.size(); ++row) {
    const double share = wide.share_of(row);
    // A function that the narrow window missed by luck would seem to have no variance.
    const double own =
        std::max(variance_of_share(narrow.rows[row], narrow.total), share * (1 - share) * per_observation);
    // The wide window contains the narrow one, so the noise they have in common cancels.
    const double variance = std::max(own - variance_of_share(wide.rows[row], wide.total), own / 20);
    squared += std::pow(narrow.share_of(row) - share, 2);
    chance += variance;
    chance_spread += 2 * variance * variance;
  }
  return std::max(0.0, squared - chance - margin * std::sqrt(chance_spread));
}

// A window whose pairs are about twice as far apart, or failing that half as far; else the same one.
const WindowEstimate& companion_of(const WindowTable& table, WindowIndex window) {
  const double distance = table.windows[window].mean_distance();
  for (WindowIndex wider = window + 1; wider < table.windows.size(); ++wider) {
    if (table.windows[wider].mean_distance() >= 1.8 * distance) return table.windows[wider];
  }
  for (WindowIndex narrower = window; narrower-- > 0;) {
    const WindowEstimate& estimate = table.windows[narrower];
    if (estimate.mean_distance() <= distance / 2 && estimate.time_samples >= least_time_samples)
      return estimate;
  }
  return table.windows[window];
}

// The squared bias of a window, from how the shares go on changing beyond it.
double bias_from_wider(const WindowTable& table, WindowIndex window) {
  const double distance = table.windows[window].mean_distance();
  WindowIndex wider = window;
  while (wider + 1 < table.windows.size() && table.windows[wider].mean_distance() < 3 * distance) ++wider;
  const double run = table.windows[wider].mean_distance() - distance;
  if (run < distance / 2 || run == 0) return 0;
  return drift_between(table.windows[window], table.windows[wider], 1) * std::pow(distance / run, 2);
}

// Whether a thread mostly stays in one function from one time sample to the next.
bool is_steady(const Track& track, const FunctionIndex& functions) {
  const std::size_t stride = track.times.size() / 4096 + 1;
  std::size_t looks = 0;
  std::size_t changes = 0;
  for (std::size_t index = 1; index < track.times.size(); index += stride, ++looks) {
    changes += static_cast<std::size_t>(functions.function_of(track.times[index - 1].location) !=
                                        functions.function_of(track.times[index].location));
  }
  return changes * 3 <= looks;
}

// Indices of the tracks that share a window.
std::vector<std::vector<std::size_t>> group_tracks(std::span<const Track> tracks,
                                                   const FunctionIndex& functions) {
  std::size_t pmis = 0;
  for (const Track& track : tracks) pmis += track.pmis.size();
  std::vector<std::vector<std::size_t>> groups(2);
  for (std::size_t index = 0; index < tracks.size(); ++index) {
    if (tracks[index].pmis.size() >= std::max(own_window_pmis, pmis / own_window_parts)) {
      groups.push_back({index});
    } else {
      // A short thread seems steady by luck.
      const bool steady =
          tracks[index].times.size() >= least_time_samples && is_steady(tracks[index], functions);
      groups[steady ? 0 : 1].push_back(index);
    }
  }
  return groups;
}

}  // namespace

void Estimate::add(const WindowTable& table, WindowIndex window) {
  const WindowEstimate& chosen = table.windows[window];
  // The chance that a pair straddles a change of function starts out linear in its distance.
  const WindowEstimate& other = companion_of(table, window);
  const double run = other.mean_distance() - chosen.mean_distance();
  const double reach = run == 0 ? 0 : chosen.mean_distance() / run;
  for (std::size_t row = 0; row < table.functions.size(); ++row) {
    functions[table.functions[row]] += chosen.rows[row];
    bias[table.functions[row]] += (other.rows[row].weight - chosen.rows[row].weight) * reach;
  }
  total += chosen.total;
  stretched += chosen.stretched;
  time_samples += chosen.time_samples;
}

double distance_between(const Estimate& a, const Estimate& b) {
  double distance = 0;
  for (std::size_t function = 0; function < a.functions.size(); ++function) {
    distance += std::abs(a.share_of(function) - b.share_of(function));
  }
  return distance / 2;
}

// Goldenshluger and Lepski's rule: a window's bias shows as its drift from the narrower ones.
WindowIndex choose_window(const WindowTable& table, bool steady) {
  const std::vector<WindowEstimate>& windows = table.windows;
  const auto widest = static_cast<WindowIndex>(windows.size() - 1);
  WindowIndex narrowest = widest;
  while (narrowest > 0 && windows[narrowest - 1].time_samples >= least_time_samples &&
         windows[narrowest - 1].stretched <= windows[narrowest - 1].total.weight / 2) {
    --narrowest;
  }
  WindowIndex best = narrowest;
  double least_error = HUGE_VAL;
  double drift = 0;
  for (WindowIndex window = narrowest; window <= widest; ++window) {
    for (WindowIndex narrower = narrowest; narrower < window; ++narrower) {
      drift = std::max(drift, 2 * drift_between(windows[narrower], windows[window], steady ? 10 : 5));
    }
    drift = std::max(drift, bias_from_wider(table, window));
    const double error = drift + noise_of(windows[window]);
    if (error <= least_error) {
      least_error = error;
      best = window;
    }
  }
  return best;
}

AdaptivePlan plan_windows(std::span<const Track> tracks, const FunctionIndex& functions, Nanoseconds limit) {
  AdaptivePlan plan{.windows = std::vector<WindowIndex>(tracks.size(), window_count - 1),
                    .narrowed = Estimate(functions.size()),
                    .every_pair = Estimate(functions.size()),
                    .typical_window = window_count - 1};
  double heaviest = 0;
  for (const std::vector<std::size_t>& group : group_tracks(tracks, functions)) {
    std::vector<Track> members;
    members.reserve(group.size());
    for (const std::size_t index : group) members.push_back(tracks[index]);
    const WindowTable table = tabulate_windows(members, functions, limit);
    if (table.windows.empty()) continue;
    const WindowIndex window = choose_window(
        table, std::ranges::all_of(members, [&](const Track& track) { return is_steady(track, functions); }));
    for (const std::size_t index : group) plan.windows[index] = window;
    plan.narrowed.add(table, window);
    plan.every_pair.add(table, window_of(limit));
    if (table.windows[window].total.weight > heaviest) {
      heaviest = table.windows[window].total.weight;
      plan.typical_window = window;
    }
  }
  return plan;
}

}  // namespace corr
