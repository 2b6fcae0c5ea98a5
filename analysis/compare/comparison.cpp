#include "analysis/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/compare/allowances.h"
#include "analysis/compare/budget_check.h"
#include "analysis/compare/caveats.h"
#include "analysis/compare/doubts.h"
#include "analysis/compare/match_data.h"
#include "analysis/compare/own_line.h"
#include "analysis/compare/run_times.h"
#include "analysis/compare/selection.h"
#include "analysis/compare/sides.h"
#include "analysis/query/event_traits.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace corr {
namespace {

bool repeats_a_run(const ComparedSide& side) {
  std::set<std::string_view> names;
  return !std::ranges::all_of(side.runs,
                              [&](const ComparedRun& run) { return names.insert(run.name).second; });
}

void rank_rows(std::vector<ComparedRow>& rows, Measure ComparedRow::* side) {
  std::vector<Measure*> sampled;
  for (ComparedRow& row : rows) {
    if ((row.*side).place) sampled.push_back(&(row.*side));
  }
  std::ranges::stable_sort(sampled, std::greater(), &Measure::mean);
  for (std::size_t index = 0; index < sampled.size(); ++index) sampled[index]->rank = index + 1;
}

void sort_rows(std::vector<ComparedRow>& rows, bool across_platforms) {
  std::ranges::stable_sort(rows, std::greater(), [&](const ComparedRow& row) {
    const double size = std::max(row.before.share, row.after.share);
    if (across_platforms) return std::tuple(0, size, 0.0);
    const Verdict verdict = row.judgement.verdict;
    const int urgency = verdict == Verdict::regressed ? 2 : verdict == Verdict::improved ? 1 : 0;
    return std::tuple(urgency, std::abs(row.judgement.change), size);
  });
}

void estimate_more_runs(Comparison& comparison) {
  if (comparison.verdict != Verdict::inconclusive) return;
  const auto add = [&](const ComparedRow& row) {
    const std::optional<std::size_t> needed = row.judgement.more_runs;
    if (!needed) return;
    const bool is_hopeless = *needed == 0 || comparison.more_runs == 0;
    comparison.more_runs = is_hopeless ? 0 : std::max(*needed, comparison.more_runs.value_or(0));
  };
  add(comparison.total);
  std::ranges::for_each(comparison.rows, add);
  for (const ComparedRow& row : comparison.times) {
    if (row.judgement.has_risen()) add(row);
  }
}

// Fills in a comparison whose sides are described: its total, rows and verdict.
class RowComparer {
 public:
  RowComparer(const BothSides<std::span<const Profile>>& profiles, const IgnorePatterns& ignore,
              Comparison& comparison)
      : comparison_(comparison), sides_{&comparison.before, &comparison.after} {
    for (const std::size_t side : both_sides) {
      for (const Profile& profile : profiles[side]) add_run(side, profile, ignore);
    }
  }

  void compare() {
    const std::vector<MatchedRow> matched =
        !comparison_.by_data.empty()
            ? match_data(sampled_, comparison_.by_data)
            : match_rows(sampled_, comparison_.by, comparison_.across_platforms, comparison_.diagnostics);
    comparison_.total = measure(total_);
    doubts_.add_unknown_data(matched);
    for (const MatchedRow& row : matched) comparison_.rows.push_back(measure(row));
    if (comparison_.has_baseline()) judge_rows(matched);
    if (comparison_.by == Grain::function && !comparison_.across_platforms) find_worst_lines(matched);
    rank_rows(comparison_.rows, &ComparedRow::before);
    rank_rows(comparison_.rows, &ComparedRow::after);
    sort_rows(comparison_.rows, comparison_.across_platforms);
    if (!comparison_.has_baseline() || comparison_.across_platforms) return;
    if (comparison_.by_data.empty()) find_own_lines();
    if (is_whole_time()) comparison_.times = compare_run_times(comparison_);
    comparison_.verdict = verdict_with_times(comparison_.verdict, comparison_.times);
    estimate_more_runs(comparison_);
  }

 private:
  void add_run(std::size_t side, const Profile& profile, const IgnorePatterns& ignore) {
    const EventCounts& event = profile.events.front();
    Tally ignored;
    sampled_[side].push_back(sampled_run(profile, event, ignore, ignored));
    comparison_.diagnostics.add(Severity::note, "ignored_samples", "samples left out by the ignore patterns",
                                ignored.samples);
    Tally total{.samples = event.totals.unattributed, .weight = event.totals.unattributed_weight};
    if (total.samples > 0)
      total.variance = std::pow(static_cast<double>(total.weight), 2) / static_cast<double>(total.samples);
    for (const auto& [location, tally] : sampled_[side].back().locations) total += tally;
    total_.runs[side].push_back(total);
    total_.place[side] = Place{.function = "total"};
    doubts_.add_run(side, profile, ignored.samples > 0);
  }

  ComparedRow measure(const MatchedRow& row) const { return {measure(row, 0), measure(row, 1)}; }

  Measure measure(const MatchedRow& row, std::size_t side) const {
    Measure measured{.place = row.place[side]};
    double total = 0;
    for (std::size_t run = 0; run < row.runs[side].size(); ++run) {
      const double divisor = sides_[side]->runs[run].divisor * sides_[side]->runs[run].scheduled_share;
      measured.runs.push_back(static_cast<double>(row.runs[side][run].weight) / divisor);
      measured.mean += measured.runs.back();
      measured.samples += row.runs[side][run].samples;
      total += static_cast<double>(total_.runs[side][run].weight) / divisor;
    }
    if (total == 0) return measured;
    measured.share = measured.mean / total;
    measured.mean /= static_cast<double>(measured.runs.size());
    return measured;
  }

  std::vector<Observation> observe(const MatchedRow& row, std::size_t side) const {
    std::vector<Observation> observations;
    std::set<std::string_view> seen;
    for (std::size_t run = 0; run < row.runs[side].size(); ++run) {
      // A file given twice is not a second measurement.
      if (!seen.insert(sides_[side]->runs[run].name).second) continue;
      const Tally& tally = row.runs[side][run];
      const Tally& typical = tally.weight > 0 ? tally : total_.runs[side][run];
      const double sample_weight = typical.variance / std::max(1.0, static_cast<double>(typical.weight));
      const double factor = doubts_.scale(side, run);
      observations.push_back({.value = static_cast<double>(tally.weight) * factor,
                              .poisson_variance = tally.variance * factor * factor,
                              .sample_weight = sample_weight * factor,
                              .is_census = sample_weight <= 1});
    }
    return observations;
  }

  Series series_of(const MatchedRow& row) const { return {observe(row, 0), observe(row, 1)}; }

  // A run's times stand for all of it, and say nothing of other events than a clock.
  bool is_whole_time() const {
    const bool is_divided_by_event = !comparison_.per.empty() && comparison_.per != "operation";
    return ticks_with_clock(comparison_.after.event) && !is_divided_by_event && doubts_.covers_whole_runs();
  }

  void find_own_lines() {
    if (comparison_.total.judgement.verdict == Verdict::regressed &&
        comparison_.count_of(Verdict::regressed) == 0)
      comparison_.total.own_line = own_line_behind_total(comparison_, sampled_);
    constexpr std::size_t most_rows_explained = 20;
    for (ComparedRow& row :
         std::span(comparison_.rows).first(std::min(most_rows_explained, comparison_.rows.size()))) {
      if (row.judgement.verdict != Verdict::unchanged && row.judgement.has_risen())
        row.own_line = own_line_behind(row, comparison_, sampled_);
    }
  }

  void judge_rows(const std::vector<MatchedRow>& matched) {
    std::vector<Series> rows;
    rows.reserve(matched.size());
    for (const MatchedRow& row : matched) rows.push_back(series_of(row));
    Series total = series_of(total_);
    const bool is_exact = comparison_.is_simulated() && !comparison_.across_platforms;
    if (is_exact) allow_for_start_up(matched, doubts_.scale(0, 0), total, rows);
    Judgements judgements = (is_exact ? judge_exact : judge)(total, rows, comparison_.sensitivity);
    if (!comparison_.across_platforms) {
      allow_for_replacements(matched, comparison_.sensitivity, judgements, comparison_.diagnostics);
      allow_for_new_layouts(matched, judgements, comparison_.diagnostics);
    }

    doubts_.apply(total_, judgements.total);
    if (comparison_.across_platforms)
      judgements.total = {.verdict = Verdict::inconclusive, .reason = "the platforms differ"};
    for (std::size_t index = 0; index < matched.size(); ++index) {
      doubts_.apply(matched[index], judgements.rows[index]);
      comparison_.rows[index].judgement = judgements.rows[index];
    }
    comparison_.total.judgement = judgements.total;
    comparison_.rows_tested = judgements.rows_tested;
    comparison_.verdict = judgements.verdict();
    warn_about_evidence(total);
  }

  void find_worst_lines(const std::vector<MatchedRow>& functions) {
    struct Risen {
      ComparedRow* row;
      double largest_rise = 0;
    };
    std::map<std::size_t, Risen> risen;
    for (std::size_t index = 0; index < functions.size(); ++index) {
      ComparedRow& row = comparison_.rows[index];
      if (row.judgement.has_risen()) risen[functions[index].function] = {&row};
    }
    if (risen.empty()) return;
    Diagnostics unasked;
    for (const MatchedRow& line : match_rows(sampled_, Grain::line, false, unasked)) {
      const auto function = risen.find(line.function);
      if (function == risen.end() || !line.place[1] || line.place[1]->line == 0) continue;
      const double rise = measure(line, 1).mean - measure(line, 0).mean;
      if (rise <= function->second.largest_rise) continue;
      function->second.largest_rise = rise;
      function->second.row->worst_line = line.place[1];
    }
  }

  void warn_about_evidence(const Series& total) {
    Diagnostics& diagnostics = comparison_.diagnostics;
    if (repeats_a_run(comparison_.before) || repeats_a_run(comparison_.after)) {
      diagnostics.add(Severity::warning, "repeated_input", "a recording given twice counts as one run");
    }
    if (comparison_.across_platforms) {
      warn_about_kernel_share(comparison_, diagnostics);
      return;
    }
    if (!comparison_.is_simulated() && std::min(total.before.size(), total.after.size()) < enough_runs) {
      diagnostics.add(
          Severity::warning, "repeats_needed",
          fmt::format(
              "repeats are needed: with {} and {}, the noise between runs cannot be "
              "measured and is assumed to be {:g}%; give {} or more runs a side with --base and --new",
              counted(total.before.size(), "base run"), counted(total.after.size(), "new run"),
              100 * comparison_.sensitivity.assumed_noise, enough_runs));
    }
    if (doubts_.has_doubtful_join(0) || doubts_.has_doubtful_join(1)) {
      diagnostics.add(
          Severity::warning, "low_confidence_join",
          "PCs were inferred by a low-confidence join, so changes that rest on them are inconclusive");
    }
  }

  Comparison& comparison_;
  BothSides<const ComparedSide*> sides_;
  BothSides<std::vector<SampledRun>> sampled_;
  MatchedRow total_;
  Doubts doubts_{comparison_, total_};
};

Verdict verdict_with_budgets(Verdict verdict, const std::vector<BudgetResult>& budgets) {
  for (const BudgetResult& budget : budgets) verdict = std::max(verdict, budget.verdict);
  return verdict;
}

}  // namespace

std::string_view name_of(Presence presence) {
  switch (presence) {
    case Presence::added: return "new";
    case Presence::removed: return "gone";
    case Presence::both: break;
  }
  return "both";
}

Presence ComparedRow::presence() const {
  return !before.place ? Presence::added : !after.place ? Presence::removed : Presence::both;
}

Place ComparedRow::place() const {
  return after.place ? *after.place : before.place.value_or(Place());
}

std::optional<double> ComparedRow::relative_change() const {
  return before.mean > 0 ? std::optional(after.mean / before.mean - 1) : std::nullopt;
}

void Comparison::keep_top(std::size_t top) {
  if (top == 0) return;
  const auto is_regressed = [](const ComparedRow& row) {
    return row.judgement.verdict == Verdict::regressed;
  };
  const std::size_t kept = std::max(top, static_cast<std::size_t>(std::ranges::count_if(rows, is_regressed)));
  if (rows.size() <= kept) return;
  for (const ComparedRow& row : std::span(rows).subspan(kept)) ++omitted_by_verdict[row.judgement.verdict];
  rows_omitted += rows.size() - kept;
  rows.resize(kept);
}

void Comparison::drop_unchanged_rows() {
  std::erase_if(times, [](const ComparedRow& time) {
    return verdict_with_times(Verdict::unchanged, {time}) == Verdict::unchanged;
  });
  const std::size_t dropped =
      std::erase_if(rows, [](const ComparedRow& row) { return row.judgement.verdict == Verdict::unchanged; });
  omitted_by_verdict[Verdict::unchanged] += dropped;
  rows_omitted += dropped;
}

std::size_t Comparison::count_of(Verdict of_row) const {
  const auto omitted = omitted_by_verdict.find(of_row);
  const auto kept =
      std::ranges::count(rows, of_row, [](const ComparedRow& row) { return row.judgement.verdict; });
  return static_cast<std::size_t>(kept) + (omitted == omitted_by_verdict.end() ? 0 : omitted->second);
}

Comparison compare_profiles(std::span<const Profile> before, std::span<const Profile> after,
                            const CompareOptions& options) {
  if (after.empty()) throw UsageError("there is no new run to compare");
  refuse_mixing_simulated(before, after);
  require_equal_sampling(before, after);
  Comparison comparison{.by = options.by,
                        .by_cause = options.by_cause,
                        .by_data = options.by_data,
                        .before = describe_side(before, options.base_operations, options.per_event),
                        .after = describe_side(after, options.new_operations, options.per_event),
                        .sensitivity = options.sensitivity};
  if (comparison.is_simulated()) comparison.sensitivity.threshold = options.sensitivity.exact_threshold;
  if (!options.new_operations.empty()) comparison.per = "operation";
  if (options.per_event) {
    comparison.per = after.front().events[1].requested;
    comparison.per_unit = after.front().events[1].unit;
  }
  if (comparison.has_baseline()) {
    comparison.across_platforms = are_across_platforms(comparison);
    require_comparable_sides(comparison);
    comparison.comparability = describe_comparability(comparison);
    warn_about_conditions(comparison, comparison.diagnostics);
  }

  warn_about_mixed_builds(before, "base", comparison.diagnostics);
  warn_about_mixed_builds(after, "new", comparison.diagnostics);

  RowComparer({before, after}, options.budgets.ignore, comparison).compare();
  comparison.budgets = check_budgets(options.budgets, after, comparison.diagnostics);
  comparison.verdict = verdict_with_budgets(comparison.verdict, comparison.budgets);
  for (const std::span<const Profile> side : {before, after}) {
    for (const Profile& run : side) comparison.diagnostics.merge(run.recording.diagnostics);
  }
  return comparison;
}

}  // namespace corr
