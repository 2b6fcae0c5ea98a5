// The first pass over a recording: everything but the code that its samples fell in.
#pragma once

#include "linuxperf/anonymous_code.h"
#include "linuxperf/aux_trace.h"
#include "linuxperf/container.h"
#include "linuxperf/deferred_chains.h"
#include "linuxperf/precise/precise_samples.h"
#include "linuxperf/precise/spe_trace.h"
#include "linuxperf/process_history.h"
#include "linuxperf/sample_sums.h"
#include "linuxperf/switch_waits.h"

namespace corr::linuxperf {

struct Contents {
  Container container;
  ProcessHistory history;
  JitDumps jit_dumps;
  AuxTrace aux;
  DeferredChains deferred_chains;
  SwitchWaits waits;
  PreciseSamples precise;
  std::optional<SpeTrace> spe;
  std::optional<std::vector<SampleSum>> sums;  // Of every hit of every attr, or absent.
  // Whether a Moment is a time. If not, it is a record's number, counting from 1 through the streams.
  bool is_timed = false;

  Moment moment_of(Nanoseconds time, std::uint64_t record_number) const {
    return is_timed ? std::min(time, end_of_time - 1) : record_number;
  }
};

// Fills in the recording's facts, images and diagnostics. Its first events are the attrs, in order.
Contents scan(Container container, Recording& recording, const OpenOptions& options);

}  // namespace corr::linuxperf
