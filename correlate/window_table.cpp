#include "correlate/window_table.h"

#include <array>

namespace corr {
namespace {

constexpr std::uint32_t no_row = UINT32_MAX;

// What each window adds to the one before it, for one track at a time.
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
      if (pmi.partner != partner && partner != no_partner) close_cluster(track.times[partner]);
      partner = pmi.partner;
      const Nanoseconds distance = track.distance_of(pmi);
      const WindowIndex window = window_of(distance);
      const auto weight = static_cast<double>(pmi.weight);
      cluster_[window] += weight;
      cluster_windows_ |= std::uint64_t{1} << window;
      steps_[window].distance += weight * static_cast<double>(distance);
    }
    if (partner != no_partner) close_cluster(track.times[partner]);
  }

  const std::vector<std::uint32_t>& functions() const { return seen_; }

  // `rows` says where each of functions() is in the table.
  void add_to(WindowTable& table, const std::vector<std::uint32_t>& rows) const {
    double whole = 0;
    for (const Step& step : steps_) whole += step.weight;
    std::vector<Mass> sums(seen_.size());
    Step close;
    WindowIndex taken = 0;
    for (WindowIndex window = 0; window < windows_; ++window) {
      for (; taken <= window || close.weight == 0; ++taken) {
        close = {close.weight + steps_[taken].weight, close.distance + steps_[taken].distance,
                 close.time_samples + steps_[taken].time_samples};
        for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += cells_[row * windows_ + taken];
      }
      WindowEstimate& estimate = table.windows[window];
      estimate.rows.resize(table.functions.size());
      const double scale = whole / close.weight;
      for (std::size_t row = 0; row < sums.size(); ++row) {
        const Mass scaled{sums[row].weight * scale, sums[row].squares * scale * scale};
        estimate.rows[rows[row]] += scaled;
        estimate.total += scaled;
      }
      estimate.distance += close.distance * scale;
      estimate.time_samples += close.time_samples;
      if (taken > window + 1) {
        estimate.stretched += whole;
      } else {
        estimate.close_weight += close.weight;
      }
    }
  }

 private:
  struct Step {
    double weight = 0;
    double distance = 0;
    std::uint64_t time_samples = 0;
  };

  // The PMIs of one time sample are consecutive, since both lists are in time order.
  void close_cluster(const TimeSample& sample) {
    const std::uint32_t function = functions_.function_of(sample.location);
    if (row_of_[function] == no_row) {
      row_of_[function] = static_cast<std::uint32_t>(seen_.size());
      seen_.push_back(function);
      cells_.resize(cells_.size() + windows_);
    }
    Mass* const row = &cells_[std::size_t{row_of_[function]} * windows_];
    ++steps_[std::countr_zero(cluster_windows_)].time_samples;
    for (double closer = 0; cluster_windows_ != 0; cluster_windows_ &= cluster_windows_ - 1) {
      const int window = std::countr_zero(cluster_windows_);
      const double weight = std::exchange(cluster_[window], 0);
      row[window] += {weight, weight * (2 * closer + weight)};
      steps_[window].weight += weight;
      closer += weight;
    }
  }

  const FunctionIndex& functions_;
  WindowIndex windows_;
  std::vector<std::uint32_t> row_of_;
  std::vector<std::uint32_t> seen_;
  std::vector<Mass> cells_;
  std::array<Step, window_count> steps_{};
  std::array<double, window_count> cluster_{};
  std::uint64_t cluster_windows_ = 0;  // A bit for each entry of cluster_ in use.
};

}  // namespace

double variance_of_share(const Mass& part, const Mass& whole) {
  const double share = part.weight / whole.weight;
  const double rest = std::max(0.0, whole.squares - part.squares);
  return ((1 - share) * (1 - share) * part.squares + share * share * rest) / (whole.weight * whole.weight);
}

WindowTable tabulate_windows(std::span<const Track> tracks, const FunctionIndex& functions,
                             Nanoseconds limit) {
  const WindowIndex windows = window_of(limit) + 1;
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
