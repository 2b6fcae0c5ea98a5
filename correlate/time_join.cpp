#include "correlate/time_join.h"

#include <algorithm>

namespace corr {

JoinResult join_by_time(ByThread<Pmi>& pmis, std::span<const EventId> own, const Collection& collection,
                        const Recording& recording, const CountRequest& request, Fold& fold) {
  const TimeTable* table = nullptr;
  for (const TimeTable& other : collection.time_tables) {
    if (std::ranges::count(own, other.event) > 0) continue;
    if (table == nullptr || recording.events[other.event].samples > recording.events[table->event].samples) {
      table = &other;
    }
  }
  std::vector<TimeSample> all;
  const bool any_thread = request.join.rule == JoinRule::any_thread;
  if (table != nullptr && any_thread) {
    for (const auto& times : table->samples) all.insert(all.end(), times.begin(), times.end());
    sort_by_time(all, recording);
  }
  const Barriers barriers(collection.discontinuities);
  JoinResult result;
  for (std::size_t index = 0; index < pmis.size(); ++index) {
    Track track{.pmis = pmis[index], .times = all};
    if (!any_thread && table != nullptr && index > 0 && index < table->samples.size()) {
      track = {static_cast<ThreadId>(index - 1), pmis[index], table->samples[index]};
    }
    pair_nearest(track, barriers, request.join.window);
    for (const Pmi& pmi : track.pmis) {
      if (pmi.partner == no_partner) {
        result.unattributed += {.samples = 1, .weight = pmi.weight};
        continue;
      }
      const TimeSample& partner = track.times[pmi.partner];
      const auto weight = static_cast<double>(pmi.weight);
      fold.tally_of({pmi.time, pmi.weight, partner.location, partner.stack, pmi.thread, EventId::none,
                     pmi.core}) += {1, pmi.weight, 1, pmi.weight, weight * weight};
      if (result.summary) continue;
      result.summary = {.rule = request.join.rule,
                        .reason = "the nearest time sample may be in other code",
                        .partner = recording.events[table->event].name,
                        .window = request.join.window};
    }
  }
  return result;
}

}  // namespace corr
