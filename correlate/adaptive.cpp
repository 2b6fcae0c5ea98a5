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
// `margin` is in standard deviations of that; its values, like the other constants here, come from
// bench/join.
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
const WindowEstimate& companion_of(const WindowTable& table, std::size_t window) {
  const double distance = table.windows[window].mean_distance();
  for (std::size_t wider = window + 1; wider < table.windows.size(); ++wider) {
    if (table.windows[wider].mean_distance() >= 1.8 * distance) return table.windows[wider];
  }
  for (std::size_t narrower = window; narrower-- > 0;) {
    const WindowEstimate& estimate = table.windows[narrower];
    if (estimate.mean_distance() <= distance / 2 && estimate.time_samples >= least_time_samples)
      return estimate;
  }
  return table.windows[window];
}

// The squared bias of a window, from how the shares go on changing beyond it.
double bias_from_wider(const WindowTable& table, std::size_t window, double margin) {
  const double distance = table.windows[window].mean_distance();
  std::size_t wider = window;
  while (wider + 1 < table.windows.size() && table.windows[wider].mean_distance() < 3 * distance) ++wider;
  const double run = table.windows[wider].mean_distance() - distance;
  if (run < distance / 2 || run == 0) return 0;
  return drift_between(table.windows[window], table.windows[wider], margin) * std::pow(distance / run, 2);
}

// Taking one interrupt delays the next. The few pairs that fit in a window hardly longer than that delay
// crowd at its far end, and are no fair sample.
bool is_in_shadow(const WindowEstimate& estimate) {
  return estimate.mean_distance() > 0.72 * static_cast<double>(width_of(estimate.window));
}

// Goldenshluger and Lepski's rule: a window's bias shows as its drift from the narrower ones.
std::size_t window_of_least_error(const WindowTable& table) {
  const std::vector<WindowEstimate>& windows = table.windows;
  const WindowEstimate& every_pair = windows.back();
  const bool is_steady = every_pair.at_edges / 2 + every_pair.fleeting <= every_pair.total.weight / 3;
  const double margin = is_steady ? 10 : 5;
  // A fluke in a tiny window would make every wider one look biased.
  const std::uint64_t enough =
      std::clamp<std::uint64_t>(every_pair.time_samples / 12, least_time_samples, 80);
  std::size_t narrowest = windows.size() - 1;
  while (narrowest > 0 && windows[narrowest - 1].time_samples >= enough &&
         windows[narrowest - 1].stretched <= every_pair.total.weight / 2 &&
         !is_in_shadow(windows[narrowest - 1])) {
    --narrowest;
  }
  std::size_t best = narrowest;
  double least_error = HUGE_VAL;
  double drift = 0;
  for (std::size_t window = narrowest; window < windows.size(); ++window) {
    for (std::size_t narrower = narrowest; narrower < window; ++narrower) {
      drift = std::max(drift, 2 * drift_between(windows[narrower], windows[window], margin));
    }
    // Bias never shrinks as the window widens, but only what is beyond doubt is carried forward.
    drift = std::max(drift, bias_from_wider(table, window, 4));
    const double error = std::max(drift, bias_from_wider(table, window, 1)) + noise_of(windows[window]);
    if (error <= least_error) {
      least_error = error;
      best = window;
    }
  }
  return best;
}

// The nearest time sample can be wrong only around a change of function. Where even the close pairs are
// seldom near one, narrowing has less to gain than it loses to noise and to the interrupts' own shadows.
std::size_t choose_window(const WindowTable& table) {
  const std::size_t best = window_of_least_error(table);
  const WindowEstimate& estimate = table.windows[best];
  const WindowEstimate& every_pair = table.windows.back();
  const double most_to_gain = (estimate.fleeting + estimate.at_edges / 6) / estimate.total.weight;
  double correction = 0;
  for (std::size_t row = 0; row < estimate.rows.size(); ++row) {
    correction += std::abs(estimate.share_of(row) - every_pair.share_of(row)) / 2;
  }
  // A program nearly in step with the timer only seems to stay in one function, and a large correction shows
  // it.
  return most_to_gain < 0.03 && correction < 0.2 ? table.windows.size() - 1 : best;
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

void Estimate::add(const WindowTable& table, std::size_t position) {
  const WindowEstimate& chosen = table.windows[position];
  // The chance that a pair straddles a change of function starts out linear in its distance.
  const WindowEstimate& other = companion_of(table, position);
  const double run = other.mean_distance() - chosen.mean_distance();
  const double reach = run == 0 ? 0 : chosen.mean_distance() / run;
  for (std::size_t row = 0; row < table.functions.size(); ++row) {
    functions[table.functions[row]] += chosen.rows[row];
    bias[table.functions[row]] += (other.rows[row].weight - chosen.rows[row].weight) * reach;
  }
  total += chosen.total;
  thin += chosen.thin;
  time_samples += chosen.time_samples;
}

double distance_between(const Estimate& a, const Estimate& b) {
  double distance = 0;
  for (std::size_t function = 0; function < a.functions.size(); ++function) {
    distance += std::abs(a.share_of(function) - b.share_of(function));
  }
  return distance / 2;
}

std::vector<double> extrapolation_factors(const Estimate& estimate) {
  constexpr double signal_over_noise = 5;
  constexpr double least_factor = 0.05;
  std::vector<double> factors(estimate.functions.size(), 1);
  double signal = 0;
  double noise = 0;
  for (std::size_t function = 0; function < factors.size(); ++function) {
    signal += std::pow(estimate.bias[function] / estimate.total.weight, 2);
    noise += variance_of_share(estimate.functions[function], estimate.total);
  }
  const double trust = signal > signal_over_noise * noise ? 1 - signal_over_noise * noise / signal : 0;
  for (std::size_t function = 0; function < factors.size(); ++function) {
    const double weight = estimate.functions[function].weight;
    if (weight > 0) factors[function] = std::max(least_factor, 1 - trust * estimate.bias[function] / weight);
  }
  return factors;
}

AdaptivePlan plan_windows(std::span<const Track> tracks, const FunctionIndex& functions, Nanoseconds limit) {
  AdaptivePlan plan{.windows = std::vector<WindowIndex>(tracks.size(), every_pair_window),
                    .narrowed = Estimate(functions.size()),
                    .every_pair = Estimate(functions.size())};
  double heaviest = 0;
  for (const std::vector<std::size_t>& group : group_tracks(tracks, functions)) {
    std::vector<Track> members;
    members.reserve(group.size());
    for (const std::size_t index : group) members.push_back(tracks[index]);
    const WindowTable table = tabulate_windows(members, functions, limit);
    if (table.windows.empty()) continue;
    const std::size_t position = choose_window(table);
    const WindowEstimate& chosen = table.windows[position];
    for (const std::size_t index : group) plan.windows[index] = chosen.window;
    plan.narrowed.add(table, position);
    plan.every_pair.add(table, table.windows.size() - 1);
    if (chosen.total.weight > heaviest) {
      heaviest = chosen.total.weight;
      plan.typical_window = chosen.window;
    }
  }
  return plan;
}

}  // namespace corr
