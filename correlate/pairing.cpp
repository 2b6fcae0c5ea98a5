#include "correlate/pairing.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace corr {
namespace {

template <typename Item, typename Less>
void sort_unless_sorted(std::vector<Item>& items, Less less) {
  // A thread's samples come in long sorted runs, one per core and buffer, which suit a merge sort.
  if (!std::is_sorted(items.begin(), items.end(), less)) std::stable_sort(items.begin(), items.end(), less);
}

bool holds_moment(const std::vector<Nanoseconds>& moments, Nanoseconds early, Nanoseconds late) {
  const auto next = std::ranges::upper_bound(moments, early);
  return next != moments.end() && *next <= late;
}

bool cores_differ(CoreId a, CoreId b) {
  return a != b && a != CoreId::none && b != CoreId::none;
}

// Pairs the PMIs that lie between two consecutive time samples.
class IntervalPairer {
 public:
  IntervalPairer(const Track& track, const Barriers& barriers, Nanoseconds window)
      : track_(track), barriers_(barriers), window_(window), is_one_thread_(track.thread != ThreadId::none) {}

  void offer_earlier(std::span<Pmi> pmis, std::size_t index) const {
    const TimeSample& sample = track_.times[index];
    CoreId core = sample.core;
    for (Pmi& pmi : pmis) {
      if (pmi.time - sample.time > window_ || has_migrated(core, pmi)) return;
      if (is_unbroken(pmi, sample.time, pmi.time)) pmi.partner = static_cast<std::uint32_t>(index);
    }
  }

  void offer_later(std::span<Pmi> pmis, std::size_t index) const {
    const TimeSample& sample = track_.times[index];
    CoreId core = sample.core;
    for (Pmi& pmi : std::views::reverse(pmis)) {
      const Nanoseconds distance = sample.time - pmi.time;
      if (distance > window_ || has_migrated(core, pmi)) return;
      if (pmi.partner != no_partner && track_.distance_of(pmi) <= distance) continue;
      if (is_unbroken(pmi, pmi.time, sample.time)) pmi.partner = static_cast<std::uint32_t>(index);
    }
  }

 private:
  // A PMI on another core shows a migration, even if the thread then came back.
  bool has_migrated(CoreId& core, const Pmi& pmi) const {
    if (!is_one_thread_) return false;
    if (core == CoreId::none) core = pmi.core;
    return cores_differ(core, pmi.core);
  }

  bool is_unbroken(const Pmi& pmi, Nanoseconds early, Nanoseconds late) const {
    if (barriers_.empty()) return true;
    return !barriers_.has_gap(pmi.thread, pmi.core, early, late) &&
           !(is_one_thread_ && barriers_.has_switch(pmi.thread, pmi.core, early, late));
  }

  const Track& track_;
  const Barriers& barriers_;
  Nanoseconds window_;
  bool is_one_thread_;
};

}  // namespace

void sort_by_time(std::vector<Pmi>& pmis) {
  sort_unless_sorted(pmis, [](const Pmi& a, const Pmi& b) {
    return a.time != b.time ? a.time < b.time : std::tie(a.core, a.weight) < std::tie(b.core, b.weight);
  });
}

void sort_by_time(std::vector<TimeSample>& times, const Recording& recording) {
  const auto content = [&](const TimeSample& sample) {
    return std::tuple(recording.locations[sample.location].address, sample.core, sample.location,
                      sample.stack);
  };
  sort_unless_sorted(times, [&](const TimeSample& a, const TimeSample& b) {
    return a.time != b.time ? a.time < b.time : content(a) < content(b);
  });
}

void Barriers::Moments::add(const Discontinuity& discontinuity) {
  const auto add_to = [&](std::vector<std::vector<Nanoseconds>>& lists, std::size_t index) {
    if (index >= lists.size()) lists.resize(index + 1);
    lists[index].push_back(discontinuity.time);
  };
  if (discontinuity.thread != ThreadId::none) {
    add_to(by_thread, value_of(discontinuity.thread));
  } else if (discontinuity.core != CoreId::none) {
    add_to(by_core, value_of(discontinuity.core));
    on_some_core.push_back(discontinuity.time);
  } else {
    everywhere.push_back(discontinuity.time);
  }
}

void Barriers::Moments::sort() {
  for (std::vector<Nanoseconds>& moments : by_thread) std::ranges::sort(moments);
  for (std::vector<Nanoseconds>& moments : by_core) std::ranges::sort(moments);
  std::ranges::sort(on_some_core);
  std::ranges::sort(everywhere);
}

bool Barriers::Moments::has(ThreadId thread, CoreId core, Nanoseconds early, Nanoseconds late) const {
  const auto is_in = [&](const std::vector<std::vector<Nanoseconds>>& lists, std::size_t index) {
    return index < lists.size() && holds_moment(lists[index], early, late);
  };
  return is_in(by_thread, value_of(thread)) || holds_moment(everywhere, early, late) ||
         (core == CoreId::none ? holds_moment(on_some_core, early, late) : is_in(by_core, value_of(core)));
}

Barriers::Barriers(std::span<const Discontinuity> discontinuities) {
  for (const Discontinuity& discontinuity : discontinuities) {
    (discontinuity.kind == Discontinuity::Kind::gap ? gaps_ : switches_).add(discontinuity);
  }
  gaps_.sort();
  switches_.sort();
}

bool Barriers::has_gap(ThreadId thread, CoreId core, Nanoseconds early, Nanoseconds late) const {
  return gaps_.has(thread, core, early, late);
}

bool Barriers::has_switch(ThreadId thread, CoreId core, Nanoseconds early, Nanoseconds late) const {
  return switches_.has(thread, core, early, late);
}

void pair_nearest(const Track& track, const Barriers& barriers, Nanoseconds window) {
  const IntervalPairer pairer(track, barriers, window);
  std::size_t later = 0;
  for (std::size_t first = 0, end = 0; first < track.pmis.size(); first = end) {
    while (later < track.times.size() && track.times[later].time <= track.pmis[first].time) ++later;
    const bool has_later = later < track.times.size();
    while (end < track.pmis.size() && (!has_later || track.pmis[end].time < track.times[later].time)) {
      track.pmis[end++].partner = no_partner;
    }
    const std::span<Pmi> between = track.pmis.subspan(first, end - first);
    if (later > 0) pairer.offer_earlier(between, later - 1);
    if (has_later) pairer.offer_later(between, later);
  }
}

}  // namespace corr
