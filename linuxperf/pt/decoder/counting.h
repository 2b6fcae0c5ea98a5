// Exact execution counts. Blocks are counted, and each distinct one is spread over its instructions at the
// end.
#pragma once

#include "linuxperf/pt/decoder/locations.h"
#include "linuxperf/pt/decoder/replay.h"

namespace corr::linuxperf::pt {

struct BlockCount {
  Run run;
  Task task;
  StackId stack = StackId::none;
  CoreId core = CoreId::none;
  std::uint64_t executions = 0;
  std::uint64_t cycles = 0;
};

struct CountOptions {
  bool cycles = false;
  bool stacks = false;  // Decodes on one core, since a stack depends on all that came before.
  Nanoseconds from = 0;
  Nanoseconds to = no_time;

  bool covers(const CountOptions& other) const {
    return (cycles || !other.cycles) && stacks == other.stacks && from == other.from && to == other.to;
  }
};

struct TraceCounts {
  // Recursion can make the number of distinct stacks as large as the trace. Past this, counts have no stack.
  static constexpr std::size_t max_counts_with_stacks = 250'000;

  std::vector<BlockCount> blocks;  // In order of first execution.
  GapLog log;
  bool ran_out_of_stacks = false;

  std::uint64_t instructions() const;
  std::uint64_t cycles() const;
};

TraceCounts count_blocks(const Decoding& decoding, const CountOptions& options, TracedLocations& locations);

// A block's cycles go to its last instruction, whose packet timed it.
void deliver_executions(const TraceCounts& counts, EventId event, Sideband& sideband,
                        TracedLocations& locations, SampleSink& sink);
void deliver_cycles(const TraceCounts& counts, EventId event, Sideband& sideband, TracedLocations& locations,
                    SampleSink& sink);

}  // namespace corr::linuxperf::pt
