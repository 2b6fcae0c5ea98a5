// corr events: portable event names.
#include <memory>

#include "cli/common_options.h"
#include "cli/outputs.h"
#include "report/event_list.h"

namespace corr::cli {
namespace {

struct EventsArguments {
  std::vector<std::string> inputs;
  InputOptions input;
  Outputs outputs;
};

int run_events(EventsArguments& arguments) {
  arguments.outputs.check(arguments.inputs);
  arguments.input.open.stacks = false;
  std::vector<OpenedInput> inputs;
  if (!arguments.inputs.empty()) inputs = open_inputs(arguments.inputs, arguments.input);
  const std::vector<const Recording*> recordings = recordings_of(inputs);
  std::vector<const Diagnostics*> diagnostics;
  diagnostics.reserve(recordings.size());
  for (const Recording* recording : recordings) diagnostics.push_back(&recording->diagnostics);
  arguments.outputs.write(diagnostics,
                          [&](std::ostream& out, const std::string& format, const TextStyle& style) {
                            if (format == "text") write_events_text(out, recordings, style);
                            if (format == "json") write_events_json(out, recordings);
                            if (format == "csv") write_events_csv(out, recordings);
                          });
  return exit_success;
}

}  // namespace

Command events_command() {
  const auto arguments = std::make_shared<EventsArguments>();
  Command command{
      .name = "events",
      .summary = "List the portable event names, or what they select in a recording",
      .examples = {"corr events", "corr events app.trace"},
      .run = [arguments] { return run_events(*arguments); },
  };
  add_inputs(command, arguments->inputs);
  arguments->outputs.add_options(command, {"text", "json", "csv"});
  add_input_options(command, arguments->input);
  return command;
}

}  // namespace corr::cli
