// The report of `corr pmi`.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "correlate/rows.h"
#include "model/profile.h"
#include "report/table.h"

namespace corr {

struct HotSpots {
  const Profile& profile;
  const EventCounts& event;
  const EventCounts* per = nullptr;  // The event that rows are divided by.
  GroupBy by = GroupBy::pc;
  std::string view;       // For a call-stack view: "inclusive", "callers of f" or "callees of f".
  std::vector<Row> rows;  // Those to show.
  std::size_t rows_omitted = 0;

  // Of the event's whole weight, unattributed samples included.
  double share_of(const Tally& tally) const;
};

// Sentences on what was counted and how it was attributed, for the top of any report.
std::vector<std::string> describe_counts(const EventCounts& event);

void write_hot_spots_text(std::ostream& out, const HotSpots& report, const TextStyle& style);
void write_hot_spots_json(std::ostream& out, const HotSpots& report);
void write_hot_spots_csv(std::ostream& out, const HotSpots& report);

}  // namespace corr
