// Estimates how much of a run each event missed, because it shared its counter or was throttled.
#pragma once

#include <map>
#include <vector>

#include "linuxperf/sample_decoder.h"

namespace corr::linuxperf {

// Feed it records in file order.
class CounterPauses {
 public:
  // Records come in runs from one CPU's buffer, so the gaps just before a THROTTLE are that CPU's.
  struct Pace {
    Nanoseconds last = no_time;
    Nanoseconds recent_gap = 0;
    std::uint64_t samples = 0;
    double missed = 0;

    void add(Nanoseconds time) {
      if (const Nanoseconds gap = time - last; time > last && gap < longest_tick)
        recent_gap = recent_gap == 0 ? gap : (7 * recent_gap + gap + 4) / 8;
      last = time;
      ++samples;
    }
  };

  // Add each sample's time to this.
  Pace& pace_of(std::uint32_t attr) {
    if (attr >= paces_.size()) paces_.resize(attr + 1);
    return paces_[attr];
  }

  // For a sample that holds counter values.
  void add_reading(const SampleDecoder& sample);

  // A THROTTLE or UNTHROTTLE record of an attr. Throws Malformed.
  void add_throttling(const Record& record, std::uint32_t attr, std::endian order);

  // Sets the event's multiplexed and throttled shares.
  void describe(std::uint32_t attr, Event& event) const;

 private:
  // The kernel lifts a throttle at its next tick. A longer pause means that the thread was off its CPU.
  static constexpr Nanoseconds longest_tick = 10'000'000;

  struct Throttle {
    Nanoseconds since = 0;
    double gap = 0;
  };

  struct Stay {
    std::uint32_t cpu = unset;
    std::map<std::uint32_t, CounterTimes> last_times;  // By attr.
  };

  std::uint32_t leader_of(std::uint32_t attr) const;

  std::vector<Pace> paces_;                         // By attr.
  std::map<std::uint64_t, Throttle> throttles_;     // By stream id.
  std::map<std::uint32_t, Stay> stays_;             // By tid.
  std::map<std::uint32_t, CounterTimes> times_;     // By attr.
  std::map<std::uint32_t, std::uint32_t> leaders_;  // By member.
};

}  // namespace corr::linuxperf
