#include "analysis/workspace/workspace.h"

#include <fmt/format.h>

#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "analysis/code/causes.h"
#include "analysis/code/skid.h"
#include "analysis/query/bottlenecks.h"
#include "analysis/query/coarse_events.h"
#include "analysis/query/data_dimensions.h"
#include "analysis/query/event_traits.h"
#include "analysis/query/functions.h"
#include "analysis/workspace/choices.h"
#include "analysis/workspace/detailed_events.h"
#include "analysis/workspace/from_snapshot.h"
#include "analysis/workspace/sum.h"
#include "core/base/error.h"
#include "core/model/stack_marks.h"

namespace corr {
namespace {

bool has_only_lines(const Recording* recording) {
  return std::ranges::count(recording->images, Addressing::none, &Image::addressing) > 0;
}

void warn_of_no_callers(const EventCounts& event, Diagnostics& diagnostics) {
  if (has_stacks(event) || !event.calls.empty()) return;
  diagnostics.add(Severity::warning, "no_call_stacks",
                  event.kind == EventKind::simulated
                      ? "these counts have no callers; `corr record --simulate` saves them, for reports on "
                        "all of the code"
                      : "these samples have no call stacks; `corr record` and `perf record -g` save them, "
                        "and `corr snapshot` keeps them without --no-stacks");
}

CodeSource code_in(Symbolizer& symbolizer) {
  return [&symbolizer](const Location& location) { return symbolizer.code_around(location); };
}

void note_absent_events(Profile& part, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(part.events, name, &EventCounts::requested) > 0) continue;
    part.recording.diagnostics.add(Severity::warning, "event_not_in_every_input",
                                   fmt::format("{} has no samples of {}", part.recording.name, name));
  }
}

void put_named_events_first(Profile& profile, const std::vector<std::string>& names) {
  std::ranges::stable_sort(profile.events, {}, [&](const EventCounts& event) {
    return std::ranges::find(names, event.requested) - names.begin();
  });
}

}  // namespace

void require_samples(const Profile& profile, std::span<const EventCounts> events) {
  const auto has_some = [](const EventCounts& event) {
    return event.totals.samples + event.totals.weight > 0;
  };
  if (std::ranges::any_of(events, has_some)) return;
  const bool is_traced = !events.empty() && events.front().kind == EventKind::traced;
  throw Error(profile.recording.name,
              is_traced ? "no traced instruction is selected" : "no sample is selected",
              "Widen the filters. `corr info` lists the processes, images and duration, and `corr pmi --by "
              "thread` the threads." +
                  remarks_of(profile.recording));
}

void ProfileRequest::fit_to(const Query& query, bool is_table_for_people) {
  using Basis = Dimension::Basis;
  events.resize(1);
  if (!query.per.empty()) events.push_back(query.per);
  asks_for_callers = query.view != Query::View::self;
  dimensions = {
      .stacks = asks_for_callers || query.by.has(Basis::stack),
      .threads = query.by.has(Basis::thread) || query.by.details().data_addresses,
      .cores = query.by.has(Basis::core),
      .addresses = query.by.has(Basis::address) || (query.by.grain() == Grain::pc && !is_table_for_people),
      .details = query.by.details()};
  if (query.by.has(Basis::cause)) skid = Skid::undone;
  if (names_data(query.by)) code.data = DataDetail::all;
  // A caller may be sought among inlined functions.
  const bool names_suffice = query.by.grain() == Grain::function &&
                             query.by.detail() == SymbolDetail::functions && query.function.empty();
  const bool positions_suffice = query.by.detail() == SymbolDetail::positions && !asks_for_callers;
  detail = SymbolDetail::lines;
  if ((names_suffice || positions_suffice) && is_table_for_people) detail = *query.by.detail();
  if (!asks_for_callers) shown = {query.by, query.top};
}

Workspace::Workspace(const std::vector<std::string>& paths, const InputOptions& options)
    : inputs_(open_inputs(paths, options)), is_strict_(options.strict), jobs_(options.open.jobs) {
  for (OpenedInput& input : inputs_) {
    if (input.symbolizer) input.symbolizer->place_raw_addresses();
  }
}

void Workspace::put_telling_events_first(ProfileRequest& request) {
  const auto& events = first_recording().events;
  const auto is_simulated = [&](EventId id) {
    return events[id].kind == EventKind::simulated && events[id].has_data();
  };
  for (const char* name : {"L1D_MISS", "LLC_MISS", "BRANCH_MISS"}) {
    if (request.all_events && std::ranges::any_of(choose_event(events, name).events, is_simulated))
      request.events.emplace_back(name);
  }
}

bool Workspace::lacks_addresses() {
  return std::ranges::any_of(recordings(), has_only_lines);
}

void Workspace::require_addresses() {
  for (const Recording* recording : recordings()) {
    if (!has_only_lines(recording)) continue;
    throw Error(recording->name, "has functions and lines, but no addresses of instructions",
                "Use --by line, or record with `corr record --simulate` or Callgrind's --dump-instr=yes.");
  }
}

std::vector<const Diagnostics*> Workspace::diagnostics() {
  return inputs_ | ranges::views::transform([](OpenedInput& input) -> const Diagnostics* {
           return &input.recording().diagnostics;
         }) |
         ranges::to_vector;
}

bool Workspace::is_one_trace() {
  return inputs_.size() == 1 && inputs_.front().source && has_instruction_trace(inputs_.front().recording());
}

void Workspace::check_damage(const Recording& recording) const {
  if (is_strict_) refuse_damage(recording);
}

OpenedInput& Workspace::only_recording(std::string_view purpose) {
  if (inputs_.size() > 1) throw UsageError(fmt::format("{} takes one recording", purpose), "Give one input.");
  if (inputs_.front().source) return inputs_.front();
  throw Error(inputs_.front().recording().name,
              fmt::format("is a snapshot, and {} needs the samples", purpose), "Name the recording itself.");
}

std::vector<Inventory> Workspace::inventories(const Filter& chosen) {
  std::vector<Inventory> inventories;
  for (OpenedInput& input : inputs_) {
    if (input.snapshot) refuse_times_of_snapshot(input.recording(), chosen);
    Filter filter = chosen;
    if (!chosen.functions.empty()) {
      // Only a profile knows the names.
      Profile selected =
          profile_of(std::exchange(input, {}),
                     {.all_events = true, .filter = chosen, .dimensions = {.threads = true, .cores = true}});
      input.snapshot = std::move(selected);
      filter = {.all_processes = true};
    }
    inventories.push_back(input.snapshot ? take_inventory(*input.snapshot, filter)
                                         : take_inventory(*input.source, filter, *input.symbolizer));
    for (SampledImage& image : inventories.back().images) {
      image.status = input.snapshot ? input.snapshot->image_status[image.image]
                                    : input.symbolizer->status_of(image.image);
    }
    check_damage(input.recording());
  }
  return inventories;
}

JoinValidation Workspace::validate_join(const ProfileRequest& request) {
  if (!request.filter.functions.empty())
    throw UsageError("--validate-join judges every function, so it takes no --function");
  OpenedInput& input = only_recording("--validate-join");
  const std::vector<std::string> names =
      settle_event_names(recordings(), {request.events.empty() ? "" : request.events.front()});
  JoinValidation validation = corr::validate_join(
      *input.source, choices_in(input.recording(), names, false).front(), count_request_for(input, request));
  check_damage(input.recording());
  return validation;
}

TraceReading Workspace::trace(const Filter& filter) {
  OpenedInput& input = only_recording("the export of an instruction trace");
  const auto lookup = [&input](LocationId location) {
    return input.symbolizer->resolve({&location, 1}, SymbolDetail::lines).front();
  };
  return {*input.source, input.symbolizer.get(), lookup, filter,
          [this, &input] { check_damage(input.recording()); }};
}

CountRequest Workspace::count_request_for(OpenedInput& input, const ProfileRequest& request) const {
  CountRequest counting{.filter = request.filter,
                        .dimensions = request.dimensions,
                        .join = request.join,
                        .binaries = input.symbolizer.get(),
                        .jobs = jobs_};
  if (!input.symbolizer) return counting;
  counting.number_functions = function_numbering(input.recording(), *input.symbolizer);
  counting.causes = std::make_shared<CauseAnalysis>(input.recording(), code_in(*input.symbolizer), jobs_);
  return counting;
}

Profile Workspace::profile_of(OpenedInput input, const ProfileRequest& request) const {
  Recording& recording = input.recording();
  const std::vector<EventChoice> choices =
      choices_in(recording, request.events, request.all_events, request.dimensions);
  const CountRequest counting = count_request_for(input, request);
  if (input.snapshot) {
    Profile stored = select_from_snapshot(std::move(*input.snapshot), choices, counting);
    if (request.skid == Skid::undone) count_at_causes(stored.events, stored.recording);
    keep_selected_functions(stored, request.filter.functions, request.worst_fit);
    return stored;
  }

  const SymbolRequest symbols{request.detail, request.code, request.shown, request.filter.functions,
                              request.worst_fit};
  // The reader cannot tell which of the images that it meets a filter will leave out.
  const bool is_filtered = !request.filter.images.empty() || request.filter.chooses_threads();
  if (const auto plan = plan_for(symbols); plan && !is_filtered) input.symbolizer->plan(*plan);
  std::vector<EventCounts> events = count_events(*input.source, choices, counting);
  // A reader that streams has met its addresses only now.
  input.symbolizer->place_raw_addresses();
  check_damage(recording);
  if (request.skid != Skid::ignored) trace_skid(events, recording, code_in(*input.symbolizer), jobs_);
  if (request.skid == Skid::undone) count_at_causes(events, recording);
  Profile profile = symbolise(recording, std::move(events), *input.symbolizer, symbols);
  forget_lines_of_calls(profile);
  keep_selected_metrics(profile.recording, request.filter);
  profile.time_slot = request.dimensions.time_slot;
  return profile;
}

Profile Workspace::profile(const ProfileRequest& request) && {
  return sum_of(inputs_, request);
}

Profile Workspace::sum_of(std::span<OpenedInput> inputs, const ProfileRequest& request) const {
  const auto recordings =
      inputs |
      ranges::views::transform([](OpenedInput& input) -> const Recording* { return &input.recording(); }) |
      ranges::to_vector;
  Nanoseconds longest = 0;
  for (const Recording* recording : recordings) longest = std::max(longest, recording->facts.duration);
  ProfileRequest settled = request;
  const auto has_data = [](const Recording* recording) {
    return std::ranges::any_of(recording->events, &Event::has_data);
  };
  // With no data at all, asking for the default event gives the error.
  if (settled.events.empty() && (!settled.all_events || std::ranges::none_of(recordings, has_data)))
    settled.events.emplace_back();
  if (const DetailParts& details = request.dimensions.details; details.any()) {
    for (OpenedInput& input : inputs)
      require_own_samples(input.recording(), input.snapshot.has_value(), request.join, details);
    if (settled.events.front().empty())
      settled.events.front() = choose_detailed_event(*recordings.front(), "", details).requested;
  }
  settled.events = settle_event_names(recordings, settled.events);
  if (request.time_slots != 0) settled.dimensions.time_slot = longest / request.time_slots + 1;
  if (inputs.size() > 1) settled.worst_fit = NameFit::unscoped;
  // The heaviest function of a sum need not be each part's.
  if (inputs.size() > 1 && std::exchange(settled.code.with_causes, false))
    settled.skid = std::max(settled.skid, Skid::traced);
  if (settled.shown) settled.shown->is_part = inputs.size() > 1;

  std::optional<Profile> sum;
  for (OpenedInput& input : inputs) {
    Profile part = profile_of(std::move(input), settled);
    note_absent_events(part, settled.events);
    if (sum) {
      add_profile(*sum, part);
    } else {
      sum = std::move(part);
    }
  }
  put_named_events_first(*sum, settled.events);
  require_samples(*sum, sum->events);
  for (EventCounts& event : sum->events) event.stacks = stack_reach_of(*sum, event);
  if (request.asks_for_callers) warn_of_no_callers(sum->events.front(), sum->recording.diagnostics);
  return std::move(*sum);
}

}  // namespace corr
