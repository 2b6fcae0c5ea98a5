#include "compare/budget_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "compare/match_images.h"
#include "compare/names.h"
#include "compare/selection.h"

namespace corr {
namespace {

const EventCounts& event_for(const Budget& budget, const Profile& run, const std::string& path) {
  const auto found = std::ranges::find(run.events, budget.event, &EventCounts::requested);
  if (!budget.event.empty() && found == run.events.end()) {
    throw Error(
        path,
        fmt::format("line {}: {} was not recorded in {}", budget.line, budget.event, run.recording.name),
        "corr info lists the recorded events.");
  }
  const EventCounts& event = budget.event.empty() ? run.events.front() : *found;
  if (budget.kind == LimitKind::duration && event.unit != Unit::nanoseconds) {
    throw Error(path,
                fmt::format("line {}: max is a duration, but {} is a count", budget.line, event.requested),
                "Give a number or a share, or name a timer with event = \"...\".");
  }
  return event;
}

// Code that was inlined into a function or file counts for it, and so does its own code inlined elsewhere.
bool budget_selects(const Budget& budget, const Profile& run, LocationId location) {
  const auto any_frame = [&](const std::string& pattern, auto matches, std::string SourcePosition::* part) {
    return pattern.empty() ||
           std::ranges::any_of(run.symbols[location].frames, [&](const SourcePosition& frame) {
             return !(frame.*part).empty() && matches(pattern, frame.*part);
           });
  };
  const Image* image = image_of(run, location);
  return (budget.image.empty() || (image != nullptr && matches_path(budget.image, image->path))) &&
         any_frame(budget.file, matches_path, &SourcePosition::file) &&
         any_frame(budget.function, matches_function, &SourcePosition::function);
}

Place budget_place(const Profile& run, LocationId location, BudgetScope scope) {
  Place place{.image = run.image_name_of(location),
              .function = without_clone_suffixes(run.function_of(location))};
  const std::span<const SourcePosition> frames = run.symbols[location].frames;
  const bool is_own_line = scope == BudgetScope::sum || scope == BudgetScope::function;
  place.set_position(run, is_own_line && !frames.empty() ? frames.last(1) : frames);
  if (scope == BudgetScope::pc) place.offset = run.offset_of(location);
  return place;
}

// Names the part of the code that has the limit to itself. Absent when that is not known for this place.
std::optional<std::string> part_name(const Place& place, BudgetScope scope) {
  switch (scope) {
    case BudgetScope::function:
      return place.function.empty() ? std::nullopt : std::optional(place.image + '\n' + place.function);
    case BudgetScope::file: return place.file.empty() ? std::nullopt : std::optional(place.file);
    case BudgetScope::line:
      return place.line == 0 ? std::nullopt : std::optional(fmt::format("{}:{}", place.file, place.line));
    case BudgetScope::pc: return place.image + '+' + hex(*place.offset);
    case BudgetScope::sum: break;
  }
  return std::string();
}

struct PartUse {
  BudgetUse use;
  double doubtful = 0;  // The part of the value that rests on a low-confidence join.
  std::uint64_t hottest = 0;
};

using PartUses = std::map<std::string, PartUse>;

void add_budget_run(const Budget& budget, const Profile& run, const EventCounts& event,
                    const IgnorePatterns& ignore, double runs, PartUses& parts) {
  Tally ignored;
  const SampledRun sampled = sampled_run(run, event, ignore, ignored);
  const auto total = static_cast<double>(event.totals.weight - ignored.weight);
  const double scale = 1 / (runs * (budget.kind == LimitKind::share ? std::max(total, 1.0) : 1));
  const bool is_whole_run = budget.scope == BudgetScope::sum && budget.function.empty() &&
                            budget.file.empty() && budget.image.empty();
  if (is_whole_run) {
    parts[""].use.value += total * scale;
    return;
  }

  const bool is_fine = budget.scope == BudgetScope::line || budget.scope == BudgetScope::pc;
  const bool is_doubtful =
      event.join && (is_fine ? event.join->pc_confidence : event.join->confidence) == Confidence::low;
  for (const auto& [location, tally] : sampled.locations) {
    if (!budget_selects(budget, run, location)) continue;
    Place place = budget_place(run, location, budget.scope);
    const std::optional<std::string> name = part_name(place, budget.scope);
    if (!name) continue;
    PartUse& part = parts[*name];
    part.use.value += static_cast<double>(tally.weight) * scale;
    if (is_doubtful) part.doubtful += static_cast<double>(tally.joined_weight) * scale;
    if (tally.weight <= part.hottest) continue;
    part.hottest = tally.weight;
    part.use.place = std::move(place);
  }
}

BudgetResult check_budget(const Budget& budget, const BudgetFile& file, std::span<const Profile> runs) {
  BudgetResult result{.budget = budget, .file = file.path};
  PartUses parts;
  for (const Profile& run : runs) {
    const EventCounts& event = event_for(budget, run, file.path);
    result.event = event.requested;
    result.unit = event.unit;
    add_budget_run(budget, run, event, file.ignore, static_cast<double>(runs.size()), parts);
  }

  // Averaging must not round a use that equals its limit to one above it.
  const double limit = budget.limit * (1 + 1e-12);
  for (const auto& [name, part] : parts) {
    result.value = std::max(result.value, part.use.value);
    if (part.use.value > limit) result.over.push_back(part.use);
    if (part.use.value - part.doubtful > limit) result.verdict = Verdict::regressed;
  }
  std::ranges::stable_sort(result.over, std::greater(), &BudgetUse::value);
  if (result.verdict != Verdict::regressed && (parts.empty() || !result.over.empty())) {
    result.verdict = Verdict::inconclusive;
    result.reason = parts.empty() ? "no sample matches it" : "it rests on a low-confidence join";
  }
  return result;
}

}  // namespace

std::vector<BudgetResult> check_budgets(const BudgetFile& file, std::span<const Profile> runs,
                                        Diagnostics& diagnostics) {
  std::vector<BudgetResult> results;
  for (const Budget& budget : file.budgets) {
    const BudgetResult& result = results.emplace_back(check_budget(budget, file, runs));
    if (result.verdict != Verdict::inconclusive || !result.over.empty()) continue;
    diagnostics.add(
        Severity::warning, "budget_unmatched",
        fmt::format("{}: line {}: no sample matches \"{}\"; the code is free of this event, or it was "
                    "renamed, or its symbols are missing",
                    file.path, budget.line, budget.name));
  }
  return results;
}

}  // namespace corr
