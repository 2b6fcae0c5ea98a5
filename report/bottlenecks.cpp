#include "report/bottlenecks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.h"

namespace corr {
namespace {

constexpr std::size_t most_metric_threads = 4;
constexpr std::size_t room_for_metric_columns = 48;

constexpr std::pair<std::string_view, std::string_view> bottleneck_meanings[] = {
    {"useful", "retired work"},
    {"processing", "waiting for data or for results"},
    {"delivery", "waiting for instructions"},
    {"discarded", "work thrown away, as after a mispredicted branch"},
};

// The bottlenecks in Instruments' order, then the other fractions, then counts.
std::vector<std::size_t> metrics_in_order(const Bottlenecks& report) {
  const std::vector<Metric>& metrics = report.recording.metrics.metrics;
  std::vector<std::size_t> order(metrics.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t slot) {
    return std::tuple(std::ranges::find(bottleneck_meanings, metrics[slot].name,
                                        [](const auto& entry) { return entry.first; }),
                      !metrics[slot].is_fraction, -report.whole.values[slot].value_or(0));
  });
  return order;
}

std::uint64_t rounded_count(double count) {
  return static_cast<std::uint64_t>(std::llround(std::min(count, 9e18)));
}

std::string metric_text(const Metric& metric, std::optional<double> value) {
  if (!value) return "";
  return metric.is_fraction ? format_share(*value) : with_commas(rounded_count(*value));
}

void write_whole_run(std::ostream& out, const Bottlenecks& report, const TextStyle& style) {
  constexpr std::size_t bar_width = 8;
  const Metrics& metrics = report.recording.metrics;
  const std::string title = metrics.mode == "bottlenecks" ? "Bottlenecks"
                            : metrics.mode.empty()        ? "Metrics"
                                                          : "Metrics of " + metrics.mode;
  const std::string extent = metrics.has_cycles
                                 ? counted(rounded_count(report.whole.weight), "cycle")
                                 : format_duration(report.whole.weight) + ", weighted by time as " +
                                       metrics.table + " has no cycles";
  out << '\n' << style.paint(title + ": " + extent, Colour::bold) << '\n';
  std::vector<std::vector<Cell>> rows;
  for (const std::size_t slot : metrics_in_order(report)) {
    const Metric& metric = metrics.metrics[slot];
    const double value = report.whole.values[slot].value_or(0);
    const auto* known =
        std::ranges::find(bottleneck_meanings, metric.name, [](const auto& entry) { return entry.first; });
    std::string remark(known == std::end(bottleneck_meanings) ? "" : known->second);
    if (!metric.is_fraction && metrics.has_cycles && report.whole.weight > 0)
      remark = fmt::format("{:.2f} per 1,000 cycles", 1000 * value / report.whole.weight);
    rows.push_back({{fmt::format("{:>8}", metric_text(metric, report.whole.values[slot]))},
                    {metric.is_fraction ? share_bar(std::min(value, 1.0), bar_width) : ""},
                    {metric.name},
                    {remark, Colour::dim}});
  }
  write_table(out, style, {{"", Column::Align::right}, {}, {}, {"", Column::Align::left, true}}, rows);
}

std::string metric_thread_label(const Recording& recording, ThreadId id) {
  if (!recording.threads.contains(id)) return "(no thread)";
  const Thread& thread = recording.threads[id];
  return thread.name + (thread.name.empty() ? "" : " ") + (thread.tid ? std::to_string(*thread.tid) : "");
}

// Only what differs from the whole run gets a row.
void write_parts(std::ostream& out, const Bottlenecks& report, const TextStyle& style) {
  const Metrics& metrics = report.recording.metrics;
  std::vector<Column> columns = {{"", Column::Align::left, true},
                                 {metrics.has_cycles ? "Cycles" : "Time", Column::Align::right}};
  std::vector<std::size_t> shown;
  std::size_t used = 0;
  for (const std::size_t slot : metrics_in_order(report)) {
    used += metrics.metrics[slot].name.size() + 2;
    if (used > room_for_metric_columns && shown.size() >= 2) break;
    shown.push_back(slot);
    columns.push_back({metrics.metrics[slot].name, Column::Align::right});
  }
  columns.push_back({"Most time in", Column::Align::left, true, true});

  std::vector<std::vector<Cell>> rows;
  const auto add = [&](const std::string& label, const MetricPart& part, std::string function = {}) {
    std::vector<Cell>& row = rows.emplace_back();
    row = {{"  " + label}, {report.whole.weight > 0 ? format_share(part.weight / report.whole.weight) : ""}};
    for (const std::size_t slot : shown)
      row.push_back({metric_text(metrics.metrics[slot], part.values[slot])});
    row.push_back({std::move(function), Colour::dim});
  };
  const std::size_t threads =
      report.threads.size() < 2 ? 0 : std::min(report.threads.size(), most_metric_threads);
  for (std::size_t index = 0; index < threads; ++index)
    add(metric_thread_label(report.recording, report.threads[index].first), report.threads[index].second);
  for (const auto& [kind, part] : report.core_kinds) {
    if (report.core_kinds.size() > 1) add(fmt::format("{} cores", name_of(kind)), part);
  }
  for (const Phase& phase : report.phases) {
    if (report.phases.size() < 2) break;
    add(fmt::format("{} to {}", format_duration(static_cast<double>(phase.part.start)),
                    format_duration(static_cast<double>(phase.part.end))),
        phase.part, phase.function);
  }
  if (!rows.empty()) {
    out << '\n';
    write_table(out, style, columns, rows);
  }
  const auto remark = [&](const std::string& text) { out << style.paint("  " + text, Colour::dim) << '\n'; };
  if (report.threads.size() > most_metric_threads)
    remark(fmt::format("--format json lists all {} threads.", with_commas(report.threads.size())));
  if (report.phases.size() < 2) remark("No stretch of the run stands out.");
  if (std::ranges::any_of(report.phases, [](const Phase& phase) { return !phase.function.empty(); }))
    remark("The metrics are those of a whole stretch. They do not tell its functions apart.");
}

Json metric_part_json(const Metrics& metrics, const MetricPart& part, Json fields = Json::object()) {
  fields["cycles"] = metrics.has_cycles ? Json(rounded_count(part.weight)) : Json();
  fields["fractions"] = Json::object();
  fields["counts"] = Json::object();
  for (std::size_t slot = 0; slot < metrics.metrics.size(); ++slot) {
    const Metric& metric = metrics.metrics[slot];
    const std::optional<double> value = part.values[slot];
    fields[metric.is_fraction ? "fractions" : "counts"][metric.name] = !value ? Json()
                                                                       : metric.is_fraction
                                                                           ? Json(*value)
                                                                           : Json(rounded_count(*value));
  }
  return fields;
}

}  // namespace

void write_bottlenecks_text(std::ostream& out, const Bottlenecks& report, const TextStyle& style) {
  write_whole_run(out, report, style);
  if (report.recording.metrics.metrics.empty()) {
    out << style.paint(fmt::format("  {} holds these cycles alone, and no metric of them.",
                                   report.recording.metrics.table),
                       Colour::dim)
        << '\n';
    return;
  }
  write_parts(out, report, style);
}

Json bottlenecks_json(const Bottlenecks& report) {
  const Recording& recording = report.recording;
  const Metrics& metrics = recording.metrics;
  Json page = metric_part_json(metrics, report.whole,
                               {{"mode", text_or_null(metrics.mode)},
                                {"table", metrics.table},
                                {"weighted_by", metrics.has_cycles ? "cycles" : "time"}});
  for (const auto& [id, part] : report.threads) {
    const Thread& thread = recording.thread_of(id);
    page["threads"].push_back(metric_part_json(metrics, part,
                                               {{"pid", value_or_null(thread.pid)},
                                                {"tid", value_or_null(thread.tid)},
                                                {"thread", text_or_null(thread.name)}}));
  }
  for (const auto& [kind, part] : report.core_kinds)
    page["core_kinds"].push_back(metric_part_json(metrics, part, {{"core_kind", name_of(kind)}}));
  for (const Phase& phase : report.phases) {
    page["phases"].push_back(
        metric_part_json(metrics, phase.part,
                         {{"start_ns", phase.part.start},
                          {"end_ns", phase.part.end},
                          {"most_time_in", text_or_null(phase.function)},
                          {"time_share", phase.function.empty() ? Json() : Json(phase.function_share)}}));
  }
  return page;
}

}  // namespace corr
