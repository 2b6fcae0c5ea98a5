// The rows of `corr pmi` for programs. JSON and CSV share their fields.
#include <cmath>
#include <ostream>

#include "correlate/uncertainty.h"
#include "report/csv.h"
#include "report/hot_spots.h"
#include "report/json_parts.h"

namespace corr {
namespace {

void add_owner_fields(Json& fields, const HotSpots& report, const Row& row) {
  const Recording& recording = report.profile.recording;
  if (report.by == GroupBy::thread) {
    const Thread thread = recording.threads.contains(row.thread) ? recording.threads[row.thread] : Thread();
    fields["pid"] = value_or_null(thread.pid);
    fields["tid"] = value_or_null(thread.tid);
    fields["thread"] = text_or_null(thread.name);
    fields["process"] = text_or_null(thread.process);
  } else if (report.by == GroupBy::core) {
    const CoreKind kind = recording.kind_of(row.core);
    fields["core"] = row.core == CoreId::none ? Json() : Json(value_of(row.core));
    fields["core_kind"] = kind == CoreKind::unknown ? Json() : Json(name_of(kind));
  }
}

// Every row of one report has the same keys.
Json hot_spot_fields(const HotSpots& report, const Row& row, bool with_text) {
  const Interval interval = weight_interval(row.tally, report.event);
  Json fields = Json::object();
  fields["address"] = row.address ? hex_or_null(value_of(*row.address)) : Json();
  fields["image"] = text_or_null(row.image);
  fields["offset"] = hex_or_null(row.offset);
  fields["function"] = text_or_null(row.function);
  fields["file"] = text_or_null(row.file);
  fields["line"] = line_or_null(row.line);
  add_owner_fields(fields, report, row);
  fields["samples"] = row.tally.samples;
  fields["weight"] = row.tally.weight;
  fields["share"] = report.share_of(row.tally);
  fields["weight_low"] = std::round(interval.low);
  fields["weight_high"] = std::round(interval.high);
  fields["joined_samples"] = row.tally.joined_samples;
  fields["joined_weight"] = row.tally.joined_weight;
  if (report.view == "inclusive") {
    fields["self_samples"] = row.self.value_or(Tally()).samples;
    fields["self_weight"] = row.self.value_or(Tally()).weight;
  }
  if (report.per != nullptr) {
    fields["per_samples"] = row.per.value_or(Tally()).samples;
    fields["per_weight"] = row.per.value_or(Tally()).weight;
    fields["ratio"] = value_or_null(HotSpots::ratio_of(row));
  }
  fields["instruction"] = with_text ? text_or_null(report.instruction_text(row)) : Json();
  fields["source"] = with_text ? text_or_null(report.source_text(row)) : Json();
  return fields;
}

Json hot_spot_fields(const HotSpots& report, std::size_t index) {
  return hot_spot_fields(report, report.rows[index], index < rows_with_text);
}

}  // namespace

void write_hot_spots_json(std::ostream& out, const HotSpots& report) {
  const Recording& recording = report.profile.recording;
  Json per;
  if (report.per != nullptr) {
    per = {{"event", event_json(*report.per)},
           {"totals", totals_json(report.per->totals)},
           {"join", join_json(report.per->join)}};
  }
  const Json head{{"schema", "corr.pmi/1"},
                  {"input", recording.name},
                  {"run", value_or_null(recording.run)},
                  {"event", event_json(report.event)},
                  {"totals", totals_json(report.event.totals)},
                  {"join", join_json(report.event.join)},
                  {"per", per},
                  {"by", name_of(report.by)},
                  {"view", text_or_null(report.view)},
                  {"rows_omitted", report.rows_omitted},
                  {"diagnostics", diagnostics_json(recording.diagnostics)}};
  write_json_with_rows(out, head, report.rows.size(),
                       [&](std::size_t index) { return hot_spot_fields(report, index); });
}

void write_hot_spots_csv(std::ostream& out, const HotSpots& report) {
  write_csv_header(out, hot_spot_fields(report, Row(), false));
  for (std::size_t i = 0; i < report.rows.size(); ++i) write_csv_row(out, hot_spot_fields(report, i));
}

}  // namespace corr
