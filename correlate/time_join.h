// Gives PMIs the PCs of time samples, and judges the result.
#pragma once

#include <optional>

#include "correlate/collect.h"

namespace corr {

struct JoinResult {
  std::optional<JoinSummary> summary;  // Absent when no PMI found a partner.
  Totals unattributed;
};

// Adds the joined PMIs to `fold`. Time samples of the `own` events are not used.
JoinResult join_by_time(ByThread<Pmi>& pmis, std::span<const EventId> own, const Collection& collection,
                        const Recording& recording, const CountRequest& request, Fold& fold);

}  // namespace corr
