#include "linuxperf/losses.h"

#include <fmt/format.h>

#include <algorithm>

namespace corr::linuxperf {
namespace {

void report_pauses(const Losses& losses, Recording& recording) {
  double throttled = 0;
  for (const Event& event : recording.events) {
    throttled = std::max(throttled, event.throttled_share);
    if (event.multiplexed_share == 0) continue;
    recording.diagnostics.add(
        Severity::warning, "multiplexed",
        fmt::format(
            "{} shared its counter and was counted for {:.0f}% of the run; record fewer events at once",
            event.name, 100 * (1 - event.multiplexed_share)));
  }
  recording.diagnostics.add(
      Severity::warning, "throttled",
      fmt::format(
          "the kernel paused sampling because it was too fast, so counts are low{}; record with a longer "
          "period (corr record --period, perf record -c)",
          throttled < 0.01 ? "" : fmt::format(" by about {:.0f}%", 100 * throttled)),
      losses.throttles);
}

}  // namespace

void report_losses(const Losses& losses, const SampleDecoder& samples, Recording& recording) {
  Diagnostics& diagnostics = recording.diagnostics;
  diagnostics.add(Severity::warning, "lost_records",
                  "perf's buffer overflowed and records were lost; record with a larger buffer (corr "
                  "record --buffer 16M, "
                  "perf record -m 16M), a longer period, or smaller stacks (--call-graph fp)",
                  losses.lost_records);
  diagnostics.add(Severity::warning, "lost_samples",
                  losses.lost_records > 0
                      ? "samples were lost while recording (the lost records may include them)"
                      : "samples were lost while recording",
                  losses.lost_samples);
  diagnostics.add(Severity::note, "samples_dropped_by_filter", "perf's BPF filter dropped samples",
                  losses.filtered_samples);
  diagnostics.add(
      Severity::note, "counters_already_running",
      "counters were already running when this file began, so they count from their first readings",
      samples.starting_readings());
  diagnostics.add(Severity::warning, "backward_readings",
                  "counter readings lower than the one before were left out", samples.backward_readings());
  diagnostics.add(Severity::warning, "unlisted_readings",
                  "readings of counters that the file does not list were left out",
                  samples.unlisted_readings());
  report_pauses(losses, recording);
}

}  // namespace corr::linuxperf
