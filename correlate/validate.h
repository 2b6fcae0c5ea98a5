// Measures each join rule on the user's own workload, by hiding the PCs that its PMIs came with.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "correlate/count.h"

namespace corr {

struct RuleAccuracy {
  JoinRule rule = JoinRule::adaptive;
  std::optional<JoinSummary> join;  // Absent when the rule found no partner at all.
  std::uint64_t joined = 0;

  // The sum, over functions or PCs, of the smaller of the estimated and the true share.
  double function_overlap = 0;
  double pc_overlap = 0;

  // Functions with at least 1% of the true or the estimated weight, and those whose interval holds the truth.
  std::uint64_t functions = 0;
  std::uint64_t functions_covered = 0;
};

struct JoinValidation {
  EventCounts event;                // The truth: the samples that have a PC, counted there.
  std::string partner;              // The event that supplied the PCs.
  std::vector<RuleAccuracy> rules;  // adaptive, nearest, any-thread
};

// Of the request's join options only the window is used. Throws Error unless the recording has both time
// samples and samples of the event with a PC.
JoinValidation validate_join(Source& source, const EventChoice& choice, const CountRequest& request);

}  // namespace corr
