#include "analysis/compare/run_times.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

namespace corr {
namespace {

// The kernel divides CPU time between user and kernel by sampling at its own tick.
constexpr double scheduler_tick = 4e6;

struct TimeKind {
  std::string_view name;
  Nanoseconds RunTimes::* time;
  double least_nanoseconds;
  double least_share;  // Of the base's CPU time, or for wall time of itself.
};

// Wall time also grows with whatever else the machine does, and holds the recorder's own start.
constexpr TimeKind time_kinds[] = {{"[user time]", &RunTimes::user, 30e6, 0},
                                   {"[kernel time]", &RunTimes::kernel, 30e6, 0},
                                   {"[wall time]", &RunTimes::wall, 200e6, 0.5}};

template <typename Time>
std::vector<Observation> observe_times(const ComparedSide& side, bool is_ticked, const Time& time_of) {
  std::vector<Observation> observations;
  std::set<std::string_view> seen;
  for (const ComparedRun& run : side.runs) {
    if (!seen.insert(run.name).second) continue;
    const double value = static_cast<double>(time_of(*run.facts.times)) / run.divisor;
    const double tick = scheduler_tick / run.divisor;
    observations.push_back(
        {.value = value, .poisson_variance = is_ticked ? value * tick : 0, .sample_weight = tick});
  }
  return observations;
}

Measure measure_times(const std::vector<Observation>& runs, std::string_view name) {
  Measure measure{.place = Place{.function = std::string(name)}};
  for (const Observation& run : runs) measure.runs.push_back(run.value);
  measure.mean =
      std::accumulate(measure.runs.begin(), measure.runs.end(), 0.0) / static_cast<double>(runs.size());
  return measure;
}

}  // namespace

std::vector<ComparedRow> compare_run_times(const Comparison& comparison) {
  const auto has_times = [](const ComparedRun& run) { return run.facts.times.has_value(); };
  const ComparedSide& before = comparison.before;
  const ComparedSide& after = comparison.after;
  if (!std::ranges::all_of(before.runs, has_times) || !std::ranges::all_of(after.runs, has_times)) return {};

  const auto on_cpu = [](const RunTimes& times) { return times.user + times.kernel; };
  const Series cpu{observe_times(before, true, on_cpu), observe_times(after, true, on_cpu)};
  const double cpu_time = measure_times(cpu.before, "").mean;
  std::vector<Series> series;
  std::vector<ComparedRow> rows;
  for (const TimeKind& kind : time_kinds) {
    const bool is_wall = kind.time == &RunTimes::wall;
    const auto time_of = std::mem_fn(kind.time);
    Series& times = series.emplace_back(
        Series{observe_times(before, !is_wall, time_of), observe_times(after, !is_wall, time_of)});
    rows.push_back({.before = measure_times(times.before, kind.name),
                    .after = measure_times(times.after, kind.name),
                    .unit = Unit::nanoseconds});
    times.least_effect = std::max(kind.least_nanoseconds / before.runs.front().divisor,
                                  std::max(kind.least_share, comparison.sensitivity.threshold) *
                                      (is_wall ? rows.back().before.mean : cpu_time));
  }
  const Judgements judgements = judge(cpu, series, comparison.sensitivity);
  for (std::size_t index = 0; index < rows.size(); ++index) rows[index].judgement = judgements.rows[index];
  return rows;
}

Verdict verdict_with_times(Verdict verdict, const std::vector<ComparedRow>& times) {
  for (const ComparedRow& row : times) {
    const Judgement& judgement = row.judgement;
    if (judgement.verdict != Verdict::inconclusive || judgement.has_risen())
      verdict = std::max(verdict, judgement.verdict);
  }
  return verdict;
}

}  // namespace corr
