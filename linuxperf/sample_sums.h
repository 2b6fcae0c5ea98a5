// The scan's sums of samples by thread and address. They spare a second pass over the file to a read that
// needs no times, cores or stacks.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/background.h"
#include "core/model/counts.h"
#include "linuxperf/plain_samples.h"
#include "linuxperf/sample_record.h"

namespace corr::linuxperf {

// The samples of one attr and one thread at one address.
struct SampleSum {
  std::uint64_t ip = 0;
  std::uint32_t pid = unset;
  std::uint32_t tid = unset;
  std::uint32_t attr = 0;
  CpuMode mode{};
  Nanoseconds earliest = no_time;
  Nanoseconds latest = 0;
  Tally tally;

  void add(const PlainSample& sample) {
    earliest = std::min(earliest, sample.time);
    latest = std::max(latest, sample.time);
    ++tally.samples;
    tally.weight += sample.weight;
    tally.variance += static_cast<double>(sample.weight) * static_cast<double>(sample.weight);
  }
};

// Adds on a spare thread, while the scan goes on.
class SampleSummer {
 public:
  explicit SampleSummer(unsigned jobs);
  ~SampleSummer();

  void add(const SampleRun& run);

  // Sums apart a thread's samples from before and after a fork, an exec or a new name. That record can come
  // too late in the file, so whoever reads a sum must check that its address meant one thing all along.
  void cut(std::uint32_t pid, std::uint32_t tid, Nanoseconds time);

  // In the order in which the file first names them. Absent if they became too many to be worth keeping.
  std::optional<std::vector<SampleSum>> finish();

 private:
  class Table;

  struct Load {
    std::vector<RecordContext> cuts;
    std::vector<SampleRun> runs;
    std::vector<PlainSample> samples;  // Those of the runs. Reserved, so that they never move.
  };

  void hand_over();

  std::unique_ptr<Table> table_;  // Null once it has overflowed.
  Load filling_;
  Load handed_over_;
  std::shared_future<void> adding_;  // While it is valid, table_ and handed_over_ belong to another thread.
  Background background_;            // Last, as its work uses the rest.
};

}  // namespace corr::linuxperf
