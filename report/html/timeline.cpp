// An event's slices, from which the page draws the timeline and sums a selection.
#include <algorithm>
#include <charconv>
#include <set>

#include "core/base/process.h"
#include "core/base/text.h"
#include "report/export/labels.h"
#include "report/html/page.h"

namespace corr::html {
namespace {

// The tids are left out where --tid cannot select the lane, or would take too long a list.
Json lane_json(const Recording& recording, const std::vector<ThreadId>& threads, bool is_shared) {
  constexpr std::size_t most_listed_tids = 100;
  std::set<std::optional<std::uint64_t>> tids;
  for (const ThreadId thread : threads) tids.insert(recording.thread_of(thread).tid);
  Json listed = Json::array();
  for (const std::optional<std::uint64_t>& tid : tids) {
    if (tid && tids.size() <= most_listed_tids && !tids.contains(std::nullopt))
      listed.push_back(std::to_string(*tid));
  }
  return {{"label",
           is_shared ? counted(tids.size(), "other thread") : full_name(thread_label(recording, threads[0]))},
          {"tids", std::move(listed)}};
}

// Its stretches as fractions of the timeline. Those too close to be drawn apart are merged, so the page does
// not grow with their number.
Json signpost_json(const Recording& recording, const SignpostSummary& summary, const Slices& slices) {
  constexpr double finest_gap = 0.001;
  const auto fraction_at = [&](Nanoseconds time) {
    const double since_start = static_cast<double>(time) - static_cast<double>(slices.start);
    return std::clamp(since_start / static_cast<double>(slices.width * slices.steps), 0.0, 1.0);
  };
  std::vector<std::pair<double, double>> stretches;
  for (const Signpost& signpost : recording.signposts) {
    const std::pair stretch(fraction_at(signpost.start), fraction_at(signpost.end));
    if (signpost.name != summary.name || stretch.first == 1 || stretch.second == 0) continue;
    if (stretches.empty() || stretch.first > stretches.back().second + finest_gap)
      stretches.push_back(stretch);
    stretches.back().second = std::max(stretches.back().second, stretch.second);
  }
  return {{"name", summary.name},
          {"option", shell_quoted({"--signpost", summary.name})},
          {"count", summary.intervals},
          {"duration", summary.duration},
          {"stretches", stretches}};
}

// Cells are most of a large page, and as text they cost little until a selection needs them. Numbers are in
// base 36, and one that is the same as in the cell before is left blank.
std::string cells_text(const Slice& slice) {
  constexpr int base = 36;
  std::string text;
  std::array<std::uint64_t, 6> before{};
  for (const auto& [labels, weight, samples, joined] : slice.cells) {
    const std::array<std::uint64_t, 6> cell = {labels[0], labels[1], labels[2], weight, samples, joined};
    for (std::size_t column = 0; column < cell.size(); ++column) {
      std::array<char, 16> digits{};
      if (cell[column] != before[column])
        text.append(digits.data(),
                    std::to_chars(digits.data(), digits.data() + digits.size(), cell[column], base).ptr);
      text += ',';
    }
    before = cell;
  }
  return text;
}

}  // namespace

Json timeline_json(const Recording& recording, const Slices& slices) {
  Json lanes = Json::array();
  for (const std::vector<ThreadId>& lane : slices.lanes)
    lanes.push_back(lane_json(recording, lane, slices.has_shared_lane && &lane == &slices.lanes.back()));
  Json signposts = Json::array();
  for (const SignpostSummary& summary : slices.signposts)
    signposts.push_back(signpost_json(recording, summary, slices));

  std::set<CoreKind> kinds;
  for (const Slice& slice : slices.slices) kinds.insert(slice.kind);
  Json kind_names = Json::array();
  for (const CoreKind kind : kinds) kind_names.push_back(name_of(kind));

  Json list = Json::array();
  for (const Slice& slice : slices.slices) {
    std::uint64_t weight = 0;
    for (const SliceCell& cell : slice.cells) weight += cell.weight;
    list.push_back({slice.step, slice.lane, std::distance(kinds.begin(), kinds.find(slice.kind)),
                    slice.signposts, weight, slice.is_thinned ? 1 : 0, cells_text(slice)});
  }
  return {{"start", slices.start - std::min(slices.start, recording.facts.time_origin)},
          {"width", slices.width},
          {"steps", slices.steps},
          {"kinds", std::move(kind_names)},
          {"lanes", std::move(lanes)},
          {"signposts", std::move(signposts)},
          {"slices", std::move(list)}};
}

}  // namespace corr::html
