// The two ways to run the decoder over a whole trace.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "linuxperf/pt/decoder/code.h"
#include "linuxperf/pt/decoder/listener.h"

namespace corr::linuxperf::pt {

struct Decoding {
  const std::vector<Stream>& streams;
  const TraceConfig& config;
  Sideband& sideband;
  const OpenOptions& options;
  CodeCache& code;
  Binaries& binaries;
};

// On this thread, with the streams merged by time so that a thread which moves between CPUs stays in order.
GapLog replay_in_order(const Decoding& decoding, FlowListener& listener);

// Neighbouring segments of one stream.
struct Stretch {
  const Stream* stream = nullptr;
  std::vector<Segment> segments;
};

// Hands over the whole trace, a bounded amount at a time. How it is cut does not depend on the number of
// jobs.
void for_each_batch(const Decoding& decoding, const std::function<void(const std::vector<Stretch>&)>& work);

// On every core, with a new listener for each stretch. `collect` gets them on this thread, in the trace's
// order.
GapLog replay_in_parallel(const Decoding& decoding,
                          const std::function<std::unique_ptr<FlowListener>()>& create,
                          const std::function<void(FlowListener&)>& collect);

}  // namespace corr::linuxperf::pt
