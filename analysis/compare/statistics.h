// Decides which differences between two sets of runs are more than noise. It knows nothing of profiles.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "correlate/uncertainty.h"

namespace corr {

enum class Verdict { unchanged, improved, inconclusive, regressed };

std::string_view name_of(Verdict verdict);

// With fewer runs than this on a side, their spread says too little about the noise.
inline constexpr std::size_t enough_runs = 3;

// All are fractions. A row's minimum effect is the larger of the first two.
struct Sensitivity {
  double threshold = 0.05;   // Of the row's base value.
  double min_share = 0.005;  // Of the total.
  double assumed_noise =
      0.10;  // The standard deviation between runs, when there are not enough to measure it.
  double exact_threshold = 0.01;  // Takes the place of `threshold` for exact counts.
};

// One row in one run.
struct Observation {
  double value = 0;
  double poisson_variance = 0;  // Were its samples independent.
  double sample_weight = 0;     // What one more sample would add.
  bool is_census = false;       // Every event was sampled, so there is no sampling error.
};

struct Series {
  std::vector<Observation> before;
  std::vector<Observation> after;
  double least_effect = 0;  // A floor under its minimum effect, for what the measurement cannot resolve.
};

struct Judgement {
  Verdict verdict = Verdict::unchanged;
  double change = 0;  // The mean after, less the mean before.
  Interval interval;  // For the change. All rows' intervals hold together with 90% confidence.
  double minimum_effect = 0;
  std::string reason;  // Why it is inconclusive.

  // Set if noise is why: how many more runs a side would probably settle it, or 0 if no practical number
  // would.
  std::optional<std::size_t> more_runs;

  // By enough to count, however unsure that is.
  bool has_risen() const { return change > minimum_effect; }
};

struct Judgements {
  Judgement total;
  std::vector<Judgement> rows;
  std::size_t rows_tested = 0;

  // Regressed if anything is; else improved if the total is; else inconclusive if anything is.
  Verdict verdict() const;
};

// Every series has the same number of runs on a side, at least one.
Judgements judge(const Series& total, const std::vector<Series>& rows, const Sensitivity& sensitivity);

// For counts with no sampling error and no noise to assume: one run a side is enough.
Judgements judge_exact(const Series& total, const std::vector<Series>& rows, const Sensitivity& sensitivity);

// When runs are added until the verdict is clear, each look is another chance of a false alarm, so there are
// few.
inline constexpr std::size_t default_most_runs = 20;
std::size_t runs_at_next_look(std::size_t runs, std::size_t most_runs);

// The value that Student's t exceeds with probability `tail`.
double student_critical_value(double tail, unsigned degrees_of_freedom);

}  // namespace corr
