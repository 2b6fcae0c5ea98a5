// What the decoder tells its user, in execution order.
#pragma once

#include "linuxperf/pt/decoder/block.h"
#include "linuxperf/pt/decoder/context.h"
#include "linuxperf/pt/decoder/gaps.h"

namespace corr::linuxperf::pt {

// The model's Branch, before its addresses are interned.
struct Transfer {
  std::optional<BranchKind> kind;
  TraceBoundary boundary = TraceBoundary::none;
  std::optional<std::uint64_t> source;
  std::optional<std::uint64_t> destination;
  std::uint64_t continuation = 0;  // Where a return from it would come back to.

  // An interrupt comes before the instruction at `source`, which has not run.
  bool is_asynchronous() const { return kind == BranchKind::hardware_interrupt || kind == BranchKind::async; }
};

// Each costs time for every block.
struct FlowNeeds {
  bool branches = false;  // Otherwise only the transfers that start or end the trace are reported.
  bool times = false;     // Otherwise Context::time may be stale.
  bool cycles = false;
};

class FlowListener {
 public:
  virtual ~FlowListener() = default;

  virtual FlowNeeds needs() const { return {.branches = true, .times = true}; }

  virtual void ran(Context& /*context*/, const Run& /*run*/) {}
  virtual void transferred(Context& /*context*/, const Transfer& /*transfer*/) {}
  virtual void lost(Context& /*context*/, const Gap& /*gap*/, std::optional<std::uint64_t> /*address*/) {}

  // Spent in the blocks that ran since the last call.
  virtual void cycles_passed(std::uint64_t /*cycles*/) {}
  virtual void frequency_changed(Context& /*context*/) {}
  virtual void wrote(Context& /*context*/, std::optional<std::uint64_t> /*address*/,
                     std::uint64_t /*payload*/) {}

  // What follows is from this stream. Only a replay that interleaves them calls it.
  virtual void stream_resumed(std::size_t /*index*/) {}
};

}  // namespace corr::linuxperf::pt
