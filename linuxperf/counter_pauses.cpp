#include "linuxperf/counter_pauses.h"

#include <algorithm>

namespace corr::linuxperf {

void CounterPauses::add_throttling(const Record& record, std::uint32_t attr, std::endian order) {
  ByteCursor body(record.body, order);
  const Nanoseconds time = body.u64();
  const std::uint64_t stream = body.seek(16).u64();
  if (attr >= paces_.size()) return;
  Pace& pace = paces_[attr];
  pace.last = no_time;
  if (record.type == RecordType::throttle) {
    throttles_[stream] = {time, static_cast<double>(pace.recent_gap)};
  } else if (const auto entry = throttles_.extract(stream)) {
    const Throttle& throttle = entry.mapped();
    if (time > throttle.since && throttle.gap > 0)
      pace.missed += static_cast<double>(std::min(time - throttle.since, longest_tick)) / throttle.gap;
  }
}

// A thread's counter on one CPU is also "enabled but not running" while the thread is on another. So only the
// time between two readings of one stay on a CPU says whether the counter was shared.
void CounterPauses::add_reading(const SampleDecoder& sample) {
  const std::uint32_t attr = sample.counter().attr;
  for (const Hit& hit : sample.hits()) {
    if (hit.attr != attr) leaders_[hit.attr] = attr;
  }
  const CounterTimes& now = sample.times();
  if (now.enabled == 0) return;
  Stay& stay = stays_[sample.head().context.tid];
  if (const std::uint32_t cpu = sample.head().context.cpu; stay.cpu != cpu) stay = {cpu};
  const auto [last, is_first] = stay.last_times.try_emplace(attr, now);
  const CounterTimes before = std::exchange(last->second, now);
  if (is_first || now.enabled < before.enabled || now.running < before.running) return;
  // Software events need no counter.
  const bool may_share = sample.attr().is_hardware();
  times_[attr].enabled += now.enabled - before.enabled;
  times_[attr].running += may_share ? now.running - before.running : now.enabled - before.enabled;
}

std::uint32_t CounterPauses::leader_of(std::uint32_t attr) const {
  const auto found = leaders_.find(attr);
  return found == leaders_.end() ? attr : found->second;
}

void CounterPauses::describe(std::uint32_t attr, Event& event) const {
  constexpr double least_shared = 0.02;  // Less comes from short visits to other CPUs.
  const std::uint32_t leader = leader_of(attr);
  if (const auto times = times_.find(leader); times != times_.end() && times->second.enabled > 0) {
    const double share =
        1 - static_cast<double>(times->second.running) / static_cast<double>(times->second.enabled);
    if (share >= least_shared) event.multiplexed_share = share;
  }
  if (leader < paces_.size() && paces_[leader].missed > 0)
    event.throttled_share =
        paces_[leader].missed / (paces_[leader].missed + static_cast<double>(paces_[leader].samples));
}

}  // namespace corr::linuxperf
