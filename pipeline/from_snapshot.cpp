#include "pipeline/from_snapshot.h"

#include "base/error.h"

namespace corr {
namespace {

// The snapshot does not say whose the unattributed samples were, so a filter leaves them out.
void apply_filter(EventCounts& event, const Filter& filter, Recording& recording) {
  std::erase_if(event.counts, [&](const Count& count) {
    return !selects_thread(filter, recording, count.key.thread) ||
           !selects_image(filter, recording, recording.locations[count.key.location].image);
  });
  Totals kept;
  for (const Count& count : event.counts) {
    kept += {.samples = count.tally.samples,
             .weight = count.tally.weight,
             .direct = count.tally.samples - count.tally.joined_samples,
             .joined = count.tally.joined_samples};
  }
  recording.diagnostics.add(Severity::note, "filtered_from_snapshot",
                            "samples outside the selection, or with no location, were left out",
                            event.totals.samples - kept.samples);
  event.totals = kept;
}

void keep_dimensions(EventCounts& event, const Dimensions& dimensions) {
  for (Count& count : event.counts) {
    if (!dimensions.stacks) count.key.stack = StackId::none;
    if (!dimensions.threads) count.key.thread = ThreadId::none;
    if (!dimensions.cores) count.key.core = CoreId::none;
  }
  normalise(event.counts);
}

}  // namespace

Profile select_from_snapshot(Profile snapshot, const std::vector<EventChoice>& choices,
                             const CountRequest& request) {
  Recording& recording = snapshot.recording;
  Filter filter = request.filter;
  if (filter.from || filter.to) {
    throw Error(recording.name, "is a snapshot, which keeps no times",
                "Give --from and --to to `corr snapshot`, or name the recording here.");
  }
  if (request.join.ignore_pc || request.join.rule != JoinOptions().rule ||
      request.join.window != JoinOptions().window) {
    recording.diagnostics.add(Severity::warning, "snapshot_join_is_fixed",
                              recording.name + " was joined when it was made; join options do not change it");
  }
  // The choice of process was made with the snapshot.
  filter.all_processes = true;
  const bool is_filtered =
      !filter.pids.empty() || !filter.tids.empty() || !filter.processes.empty() || !filter.images.empty();

  std::vector<EventCounts> chosen;
  for (const EventChoice& choice : choices) {
    EventCounts event = snapshot.events[value_of(choice.events.front())];
    for (std::size_t i = 1; i < choice.events.size(); ++i)
      event.merge(snapshot.events[value_of(choice.events[i])]);
    event.requested = choice.requested;
    event.fidelity = choice.fidelity;
    if (is_filtered) apply_filter(event, filter, recording);
    keep_dimensions(event, request.dimensions);
    chosen.push_back(std::move(event));
  }
  snapshot.events = std::move(chosen);
  return snapshot;
}

}  // namespace corr
