#include "pipeline/to_snapshot.h"

#include "pipeline/choices.h"

namespace corr {

Profile load_for_snapshot(const std::vector<std::string>& paths, ProfileRequest request) {
  request.dimensions = {.stacks = request.dimensions.stacks, .threads = true, .cores = true};
  request.input.open.stacks = request.dimensions.stacks;
  request.all_events = request.events.empty();
  std::vector<OpenedInput> inputs = open_inputs(paths, request.input);

  const std::vector<std::string> names = settle_event_names(recordings_of(inputs), request.events);
  request.events.clear();
  for (OpenedInput& input : inputs) {
    Recording& recording = input.recording();
    for (const EventChoice& choice : choices_in(recording, names, false)) {
      for (const EventId event : choice.events) {
        if (recording.events[event].has_data()) request.events.push_back(recording.events[event].name);
      }
    }
  }
  return load_profile(std::move(inputs), request);
}

}  // namespace corr
