#include "correlate/window_table.h"

#include <array>
#include <utility>

#include "correlate/votes.h"

namespace corr {
namespace {

constexpr std::uint32_t no_row = UINT32_MAX;
constexpr std::uint64_t few_time_samples = 3;

// What each window adds to the one before it, for one track at a time. The last, of every pair,
// stands alone.
class TrackIncrements {
 public:
  TrackIncrements(const FunctionIndex& functions, WindowIndex windows)
      : functions_(functions), windows_(windows), row_of_(functions.size(), no_row) {}

  void gather(const Track& track) {
    for (const std::uint32_t function : seen_) row_of_[function] = no_row;
    seen_.clear();
    cells_.clear();
    steps_ = {};
    std::uint32_t partner = no_partner;
    for (const Pmi& pmi : track.pmis) {
      if (pmi.partner == no_partner || pmi.weight == 0) continue;
      if (pmi.partner != partner && partner != no_partner) close_cluster(track, partner);
      partner = pmi.partner;
      const Nanoseconds distance = track.distance_of(pmi);
      const WindowIndex window = window_of(distance);
      const auto weight = static_cast<double>(pmi.weight);
      const double ahead = track.times[partner].time > pmi.time ? 1 : 0;
      const double votes = window == every_pair_window ? 0 : votes_of(track, pmi);
      whole_ += {.weight = weight, .ahead = weight * ahead};
      whole_distance_ += weight * static_cast<double>(distance);
      if (votes == 0) continue;
      cluster_[window] += {.weight = votes * weight, .ahead = votes * weight * ahead};
      cluster_windows_ |= std::uint64_t{1} << window;
      steps_[window].distance += votes * weight * static_cast<double>(distance);
    }
    if (partner != no_partner) close_cluster(track, partner);
    steps_[windows_ - 1].distance = std::exchange(whole_distance_, 0);
  }

  const std::vector<std::uint32_t>& functions() const { return seen_; }

  // `rows` says where each of functions() is in the table.
  void add_to(WindowTable& table, const std::vector<std::uint32_t>& rows) const {
    const double whole = steps_[windows_ - 1].weight;
    std::vector<Mass> sums(seen_.size());
    Step close;
    WindowIndex taken = 0;
    for (WindowIndex window = 0; window < windows_; ++window) {
      for (; taken <= window || close.weight == 0; ++taken) {
        if (taken == windows_ - 1) {
          close = {};
          sums.assign(sums.size(), {});
        }
        close += steps_[taken];
        for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += cells_[row * windows_ + taken];
      }
      WindowEstimate& estimate = table.windows[window];
      estimate.window = window == windows_ - 1 ? every_pair_window : window;
      estimate.rows.resize(table.functions.size());
      const double scale = whole / close.weight;
      for (std::size_t row = 0; row < sums.size(); ++row) {
        const Mass scaled{sums[row].weight * scale, sums[row].squares * scale * scale,
                          sums[row].ahead * scale};
        estimate.rows[rows[row]] += scaled;
        estimate.total += scaled;
      }
      estimate.distance += close.distance * scale;
      estimate.at_edges += close.by_changes[1] * scale;
      estimate.fleeting += close.by_changes[2] * scale;
      estimate.time_samples += close.time_samples;
      if (taken > window + 1) estimate.stretched += whole;
      if (window < windows_ - 1 && close.time_samples < few_time_samples) estimate.thin += whole;
    }
  }

 private:
  struct Step {
    double weight = 0;
    double distance = 0;
    std::array<double, 3> by_changes{};  // Weight, by how many of the time sample's neighbours are unlike it.
    std::uint64_t time_samples = 0;

    Step& operator+=(const Step& other) {
      weight += other.weight;
      distance += other.distance;
      for (std::size_t changes = 0; changes < 3; ++changes) by_changes[changes] += other.by_changes[changes];
      time_samples += other.time_samples;
      return *this;
    }
  };

  // The PMIs of one time sample are consecutive, since both lists are in time order.
  void close_cluster(const Track& track, std::size_t partner) {
    const std::uint32_t function = functions_.function_of(track.times[partner].location);
    if (row_of_[function] == no_row) {
      row_of_[function] = static_cast<std::uint32_t>(seen_.size());
      seen_.push_back(function);
      cells_.resize(cells_.size() + windows_);
    }
    const auto is_unlike = [&](std::size_t other) -> unsigned {
      return other >= track.times.size() || functions_.function_of(track.times[other].location) != function;
    };
    const unsigned changes = is_unlike(partner - 1) + is_unlike(partner + 1);
    Mass* const row = &cells_[std::size_t{row_of_[function]} * windows_];
    const auto add = [&](unsigned window, const Mass& mass, double closer) {
      row[window] += {mass.weight, mass.weight * (2 * closer + mass.weight), mass.ahead};
      steps_[window].weight += mass.weight;
      steps_[window].by_changes[changes] += mass.weight;
      steps_[window].time_samples += closer == 0 ? 1 : 0;
      return closer + mass.weight;
    };
    for (double closer = 0; cluster_windows_ != 0; cluster_windows_ &= cluster_windows_ - 1) {
      const auto window = static_cast<unsigned>(std::countr_zero(cluster_windows_));
      closer = add(window, std::exchange(cluster_[window], {}), closer);
    }
    add(windows_ - 1, std::exchange(whole_, {}), 0);
  }

  const FunctionIndex& functions_;
  WindowIndex windows_;
  std::vector<std::uint32_t> row_of_;
  std::vector<std::uint32_t> seen_;
  std::vector<Mass> cells_;
  std::array<Step, every_pair_window + 1> steps_{};
  double whole_distance_ = 0;

  // The PMIs of the current time sample: by window, and all of them.
  std::array<Mass, every_pair_window> cluster_{};
  std::uint64_t cluster_windows_ = 0;  // A bit for each entry of cluster_ in use.
  Mass whole_;
};

}  // namespace

double variance_of_share(const Mass& part, const Mass& whole) {
  const double share = part.weight / whole.weight;
  const double rest = std::max(0.0, whole.squares - part.squares);
  return ((1 - share) * (1 - share) * part.squares + share * share * rest) / (whole.weight * whole.weight);
}

WindowTable tabulate_windows(std::span<const Track> tracks, const FunctionIndex& functions,
                             Nanoseconds limit) {
  const WindowIndex windows = std::min(window_of(limit) + 1, every_pair_window) + 1;
  WindowTable table;
  TrackIncrements increments(functions, windows);
  std::vector<std::uint32_t> row_of(functions.size(), no_row);
  for (const Track& track : tracks) {
    increments.gather(track);
    if (increments.functions().empty()) continue;
    std::vector<std::uint32_t> rows;
    for (const std::uint32_t function : increments.functions()) {
      if (row_of[function] == no_row) {
        row_of[function] = static_cast<std::uint32_t>(table.functions.size());
        table.functions.push_back(function);
      }
      rows.push_back(row_of[function]);
    }
    table.windows.resize(windows);
    increments.add_to(table, rows);
  }
  return table;
}

}  // namespace corr
