#include "analysis/query/slices.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <range/v3/view/chunk_by.hpp>

#include "core/base/hash.h"

namespace corr {
namespace {

struct SlicedCount {
  std::uint32_t step = 0;
  std::uint16_t lane = 0;
  std::uint8_t kind = 0;
  std::uint8_t signposts = 0;
  CountLabels labels{};
  std::uint32_t count = 0;

  std::uint64_t slice() const {
    return std::uint64_t{step} << 32 | std::uint64_t{lane} << 16 | std::uint64_t{kind} << 8 | signposts;
  }
};

// Returns each thread's lane.
std::map<ThreadId, std::uint16_t> choose_lanes(const Recording& recording, const EventCounts& event,
                                               std::size_t most, Slices& slices) {
  std::map<ThreadId, std::uint64_t> weights;
  for (const Count& count : event.counts) weights[count.key.thread] += count.tally.weight;
  using WeighedLane = std::pair<std::uint64_t, std::vector<ThreadId>>;
  std::map<std::pair<std::optional<std::uint64_t>, ThreadId>, WeighedLane> by_tid;
  for (const auto& [thread, weight] : weights) {
    const auto tid = recording.thread_of(thread).tid;
    WeighedLane& lane = by_tid[{tid, tid ? ThreadId::none : thread}];
    lane.first += weight;
    lane.second.push_back(thread);
  }
  std::vector<WeighedLane> ranked;
  ranked.reserve(by_tid.size());
  for (auto& [tid, lane] : by_tid) ranked.push_back(std::move(lane));
  std::ranges::stable_sort(ranked, std::greater(), &WeighedLane::first);

  slices.has_shared_lane = ranked.size() > most + 1;
  std::map<ThreadId, std::uint16_t> lanes;
  for (auto& [weight, threads] : ranked) {
    if (slices.lanes.size() <= most) slices.lanes.emplace_back();
    std::ranges::stable_sort(threads, std::greater(), [&](ThreadId thread) { return weights.at(thread); });
    for (const ThreadId thread : threads) {
      slices.lanes.back().push_back(thread);
      lanes[thread] = static_cast<std::uint16_t>(slices.lanes.size() - 1);
    }
  }
  return lanes;
}

// Steps are whole multiples of the profile's slots, so that --from and --to can select exactly their counts.
void choose_steps(const Profile& profile, const EventCounts& event, std::size_t most, Slices& slices) {
  Nanoseconds first = no_time;
  Nanoseconds last = 0;
  for (const Count& count : event.counts) {
    if (count.key.time == no_time) continue;
    first = std::min(first, count.key.time);
    last = std::max(last, count.key.time);
  }
  if (first == no_time) return;
  const Nanoseconds slot = std::max<Nanoseconds>(profile.time_slot, 1);
  slices.start = first - (first - std::min(first, profile.recording.facts.time_origin)) % slot;
  slices.width = slot * ((last - slices.start) / slot / most + 1);
  slices.steps = static_cast<std::size_t>((last - slices.start) / slices.width + 1);
}

// A slice keeps cells in proportion to the root of its size, so that small slices stay exact and large ones
// get more of the room.
std::size_t cells_kept(const Slice& slice, double scale) {
  const auto share = static_cast<std::size_t>(scale * std::sqrt(static_cast<double>(slice.cells.size())));
  return std::clamp<std::size_t>(share, 1, slice.cells.size());
}

// The largest scale at which the slices fit.
double scale_to_fit(const std::vector<Slice>& slices, std::size_t room) {
  constexpr int halvings = 32;
  double fits = 0;
  double exceeds = static_cast<double>(room) + 1;
  for (int halving = 0; halving < halvings; ++halving) {
    const double scale = (fits + exceeds) / 2;
    std::size_t cells = 0;
    for (const Slice& slice : slices) cells += cells_kept(slice, scale);
    (cells <= room ? fits : exceeds) = scale;
  }
  return fits;
}

// Systematic sampling: `draws` evenly spaced points along the cells' weights, from a start that `seed` gives.
void thin_slice(Slice& slice, std::size_t draws, std::uint64_t seed) {
  SliceCell whole;
  for (const SliceCell& cell : slice.cells) {
    whole.weight += cell.weight;
    whole.samples += cell.samples;
  }
  const double start = static_cast<double>(mix(seed) % 1024) / 1024;
  const auto part_of = [&](std::uint64_t total, std::uint64_t drawn) {
    return total / draws * drawn + total % draws * drawn / draws;
  };
  std::vector<SliceCell> kept;
  std::uint64_t passed = 0;
  std::uint64_t drawn = 0;
  for (const SliceCell& cell : slice.cells) {
    passed += cell.weight;
    const double reach = static_cast<double>(passed) / std::max(static_cast<double>(whole.weight), 1.0);
    const auto points = static_cast<std::uint64_t>(reach * static_cast<double>(draws) + start);
    const std::uint64_t reached =
        &cell == &slice.cells.back() ? draws : std::min<std::uint64_t>(points, draws);
    if (reached == drawn) continue;
    const std::uint64_t samples = part_of(whole.samples, reached) - part_of(whole.samples, drawn);
    const double joined =
        static_cast<double>(cell.joined_samples) / std::max(static_cast<double>(cell.samples), 1.0);
    kept.push_back({cell.labels, part_of(whole.weight, reached) - part_of(whole.weight, drawn), samples,
                    static_cast<std::uint64_t>(std::ceil(joined * static_cast<double>(samples)))});
    drawn = reached;
  }
  slice.cells = std::move(kept);
  slice.is_thinned = true;
}

}  // namespace

Slices slice_counts(const Profile& profile, const EventCounts& event, std::span<const CountLabels> labels,
                    const SliceLimits& limits) {
  const Recording& recording = profile.recording;
  Slices result;
  const std::map<ThreadId, std::uint16_t> lanes = choose_lanes(recording, event, limits.threads, result);
  // With under a few samples to a step, the picture would show the sampling rather than the program. And a
  // slice needs room for some cells.
  constexpr std::uint64_t fewest_steps = 60;
  const std::uint64_t steps =
      std::min<std::uint64_t>({limits.steps + 1, std::max(event.totals.samples / 4, fewest_steps),
                               limits.cells / 4 / std::max<std::size_t>(result.lanes.size(), 1) + 1});
  choose_steps(profile, event, steps, result);

  if (result.steps > 0) result.signposts = summarise_signposts(recording);
  result.signposts.resize(std::min(result.signposts.size(), limits.signposts));
  std::vector<SignpostTimes> signposts;
  signposts.reserve(result.signposts.size());
  for (const SignpostSummary& signpost : result.signposts)
    signposts.emplace_back(std::vector{signpost.name}, recording);

  std::vector<SlicedCount> counts;
  counts.reserve(event.counts.size());
  for (const auto& [key, tally] : event.counts) {
    const std::uint64_t step = key.time == no_time ? result.steps : (key.time - result.start) / result.width;
    std::uint8_t bits = 0;
    for (std::size_t bit = 0; bit < signposts.size(); ++bit) {
      if (signposts[bit].contains(key.time)) bits |= static_cast<std::uint8_t>(1U << bit);
    }
    counts.push_back({static_cast<std::uint32_t>(step), lanes.at(key.thread),
                      static_cast<std::uint8_t>(recording.kind_of(key.core)), bits, labels[counts.size()],
                      static_cast<std::uint32_t>(counts.size())});
  }
  std::ranges::sort(counts, {}, [](const SlicedCount& each) { return std::pair(each.slice(), each.labels); });

  const auto share_slice = [](const SlicedCount& a, const SlicedCount& b) { return a.slice() == b.slice(); };
  for (const auto& group : counts | ranges::views::chunk_by(share_slice)) {
    const SlicedCount& first = group.front();
    Slice& slice = result.slices.emplace_back(
        Slice{first.step, first.lane, static_cast<CoreKind>(first.kind), first.signposts});
    for (const SlicedCount& each : group) {
      if (slice.cells.empty() || slice.cells.back().labels != each.labels)
        slice.cells.push_back({each.labels});
      const Tally& tally = event.counts[each.count].tally;
      slice.cells.back().weight += tally.weight;
      slice.cells.back().samples += tally.samples;
      slice.cells.back().joined_samples += tally.joined_samples;
    }
  }
  const double scale = scale_to_fit(result.slices, limits.cells);
  for (std::size_t index = 0; index < result.slices.size(); ++index) {
    Slice& slice = result.slices[index];
    if (const std::size_t kept = cells_kept(slice, scale); kept < slice.cells.size())
      thin_slice(slice, kept, index);
  }
  return result;
}

}  // namespace corr
