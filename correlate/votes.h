// How much a pair counts inside a window. Votes look only at the PMIs' own spacing, which the timer knows
// nothing of, so on average every PMI has the same say.
#pragma once

#include "correlate/window_table.h"

namespace corr {

// The times from a PMI to its neighbours.
struct Spacing {
  // The timer's own interrupt lengthens the gap it falls in, and must not pass for the end of a burst.
  static constexpr Nanoseconds allowance = 10'000;
  static constexpr Nanoseconds longest = no_time / 4;

  Nanoseconds before;
  Nanoseconds after;

  // `pmi` is an element of the track.
  Spacing(const Track& track, const Pmi& pmi)
      : before(&pmi == &track.pmis.front() ? longest : std::min(longest, pmi.time - (&pmi - 1)->time)),
        after(&pmi == &track.pmis.back() ? longest : std::min(longest, (&pmi + 1)->time - pmi.time)) {}

  WindowIndex density_class() const { return window_of(std::min(before, after) + allowance); }

  // 1 at the start of a burst, -1 at its end, else 0.
  int place_in_burst() const {
    return static_cast<int>(before > 2 * after + allowance) -
           static_cast<int>(after > 2 * before + allowance);
  }
};

// The first PMI of a burst is likely to be near the start of its function, so it counts twice with a time
// sample after it and not at all with one before; likewise at the end.
inline double votes_of(const Track& track, const Pmi& pmi) {
  const Spacing spacing(track, pmi);
  const int place = spacing.place_in_burst();
  const double votes = 1 + (track.times[pmi.partner].time > pmi.time ? place : -place);
  return track.boosts.empty() ? votes : votes * track.boosts[spacing.density_class()];
}

// Where events are dense the timer may be blind for part of the time, as it is while a page fault is handled.
// Returns, by density class, the factor that makes up for the close pairs this costs; empty for a short
// track.
std::vector<double> density_boosts(const Track& track);

}  // namespace corr
