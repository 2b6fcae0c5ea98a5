#include "analysis/query/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>
#include <set>

#include "analysis/query/coarse_events.h"
#include "analysis/query/event_traits.h"
#include "analysis/query/functions.h"
#include "analysis/query/trust.h"
#include "core/base/text.h"

namespace corr {
namespace {

constexpr std::size_t most_overview_events = 4;
constexpr std::size_t overview_rows = 12;  // Shared among the events.
constexpr std::size_t most_rows_each = 6;

void add_events(Overview& overview) {
  const Profile& profile = overview.profile;
  const auto has_counts = [](const EventCounts& event) {
    return event.totals.samples + event.totals.weight > 0;
  };
  const std::size_t shown =
      std::clamp<std::size_t>(std::ranges::count_if(profile.events, has_counts), 1, most_overview_events);
  const Keys by("function");
  // A portable name already covers the native events that it sums.
  std::set<std::string> covered;
  for (const EventCounts& event : profile.events | ranges::views::filter(has_counts)) {
    if (event.native.size() == 1 && covered.contains(event.native.front())) continue;
    covered.insert(event.native.begin(), event.native.end());
    // A remark is a time sample again, and a table of them would pass for a function's bottlenecks.
    const bool is_remark = event.kind == EventKind::reading && event.unit == Unit::samples;
    if (overview.functions.size() == shown || (is_remark && !overview.functions.empty())) {
      overview.other_events.push_back(event.requested);
    } else {
      overview.functions.push_back(
          {profile, event, by,
           group_rows(profile, event, by, std::min(most_rows_each, overview_rows / shown))});
    }
  }
}

void add_owners(Overview& overview, const EventCounts& event) {
  const Recording& recording = overview.profile.recording;
  for (const Row& row : group_rows(overview.profile, event, Keys("thread")).shown) {
    if (recording.threads.contains(row.site.key.thread)) ++overview.threads;
  }
  const auto process_of = [&](const Row& row) { return recording.thread_of(row.site.key.thread).process; };
  const Rows processes = group_rows(overview.profile, event, Keys("process"));
  overview.processes = processes.shown | ranges::views::transform(process_of) | ranges::to_vector;
  std::erase(overview.processes, "");
}

void add_hottest_path(Overview& overview, const EventCounts& event) {
  if (!has_stacks(event)) return;
  CallPaths paths(overview.profile, CallPaths::Unnamed::by_image);
  CallPaths::Tallies own = paths.tallies_of(event);
  own.erase(paths.unattributed_path());
  if (own.empty()) return;
  const auto& [hottest, tally] =
      *std::ranges::max_element(own, {}, [](const auto& entry) { return entry.second.weight; });
  overview.hottest_path_tally = tally;
  for (const FrameId frame : paths.frames_of(hottest)) overview.hottest_path.push_back(paths.frames()[frame]);
}

void add_warnings(Overview& overview) {
  for (const Diagnostic& diagnostic : overview.profile.recording.diagnostics) {
    // A table that was not given is a part of the answer that is missing.
    if (diagnostic.severity == Severity::note && diagnostic.code != "table_not_exported") continue;
    overview.doubts.push_back(diagnostic.message +
                              (diagnostic.count > 1 ? " (" + with_commas(diagnostic.count) + ')' : ""));
  }
}

void add_doubts(Overview& overview, const EventCounts& first) {
  constexpr double noticeable = 0.05;
  for (const HotSpots& report : overview.functions) {
    const Trust trust = trust_in(report.event);
    if (trust.level != Confidence::high)
      overview.doubts.push_back(fmt::format("{}: {}. {}", report.event.requested, trust.title, trust.detail));
  }
  for (const Row& row : overview.functions.front().rows.shown) {
    if (!row.function.empty() || share_of(row.tally, first) < noticeable) continue;
    overview.doubts.push_back(fmt::format(
        "{:.0f}% of {} is in {} and has no function name; `corr info` says what was found of each binary.",
        100 * share_of(row.tally, first), first.requested,
        row.image.empty() ? "no known binary" : row.image));
  }
  if (!has_stacks(first) && is_sampled(first.kind)) {
    overview.doubts.emplace_back(
        "The samples have no call stacks, so callers are unknown; `corr record` saves them.");
  }
}

// The shortest spelling that stands for this function alone.
std::string name_to_type(const Profile& profile, const std::string& function) {
  const std::vector<LocationId> locations = code_used_by(profile.events, profile.recording).locations;
  const std::string canonical = canonical_name(function);
  for (const std::string& name : {bare_name(canonical), without_signature(canonical)}) {
    const FunctionChoice choice(profile, locations, name);
    if (choice.contains(function) && choice.is_one_function()) return name;
  }
  return function;
}

void add_next_steps(Overview& overview, const EventCounts& first, const std::vector<std::string>& inputs) {
  const auto suggest = [&](std::vector<std::string> command, std::string purpose) {
    command.insert(command.begin(), "corr");
    command.insert(command.end(), inputs.begin(), inputs.end());
    overview.next.push_back({std::move(command), std::move(purpose)});
  };
  const Profile& profile = overview.profile;
  const std::vector<Row>& rows = overview.functions.front().rows.shown;
  if (rows.empty() || rows.front().function.empty()) {
    suggest({"info"}, "which binaries are needed");
    return suggest({"pmi"}, "the hottest instructions");
  }
  if (is_counted_per_call({&profile.recording}, first.requested))
    return suggest({"pmi", "--tree"}, "the call tree");
  const Row& top = rows.front();
  const bool is_own = overview.own_line && overview.own_line->function == top.function;
  if (!is_own && has_stacks(first))
    suggest({"pmi", "--tree", "--callers=" + name_to_type(profile, top.function)},
            "who calls the top function");
  // There, --function would name what to show.
  if (std::ranges::count(inputs, "--function") == 0) suggest({"annotate"}, "the top function, line by line");
  if (overview.own_line) suggest({"pmi", "--by", "own-line"}, "your own hottest lines");
  if (!has_stacks(first)) suggest({"pmi"}, "the hottest instructions");
  if (is_own && has_stacks(first)) suggest({"pmi", "--tree"}, "the call tree");
}

void add_next_recordings(Overview& overview) {
  if (!overview.bottlenecks) return;
  const Recording& recording = overview.profile.recording;
  const auto target = std::ranges::find(recording.threads, recording.target_pid, &Thread::pid);
  const std::string program =
      target == recording.threads.end() || target->process.empty() ? "PROGRAM" : "./" + target->process;
  for (const auto& [event, purpose] : overview.bottlenecks->next)
    overview.next.push_back({{"corr", "record", "-e", event, "--", program}, purpose});
}

}  // namespace

Overview overview_of(const Profile& profile, const Filter& filter, const std::vector<std::string>& inputs) {
  Overview overview{.profile = profile, .bottlenecks = bottlenecks_of(profile, filter)};
  add_events(overview);
  add_warnings(overview);
  if (overview.functions.empty()) {
    add_next_recordings(overview);
    return overview;
  }
  const EventCounts& first = overview.functions.front().event;
  add_owners(overview, first);
  add_hottest_path(overview, first);
  const Rows lines = group_rows(profile, first, Keys("own-line"));
  const auto own = std::ranges::find_if(lines.shown, [](const Row& row) { return row.line != 0; });
  if (own != lines.shown.end() && !is_counted_per_call({&profile.recording}, first.requested))
    overview.own_line = *own;
  add_doubts(overview, first);
  add_next_steps(overview, first, inputs);
  add_next_recordings(overview);
  return overview;
}

}  // namespace corr
