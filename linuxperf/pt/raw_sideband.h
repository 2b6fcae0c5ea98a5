// Reads files of bare perf records as the reader of perf.data would, making up for the header they lack.
#pragma once

#include "linuxperf/pt/raw_setup.h"
#include "linuxperf/scan.h"

namespace corr::linuxperf::pt {

struct RawSideband {
  Contents contents;  // Its one chunk of trace is `trace`.
  std::optional<TscClock> clock;
};

// The first of `files` says which thread the trace follows; all say what is mapped. Leaves the recording with
// no events. Throws Error for a file that does not fit the setup.
RawSideband read_raw_sideband(const InputFile& trace, const std::vector<InputFile>& files,
                              const RawSetup& setup, Recording& recording, const Progress& progress);

}  // namespace corr::linuxperf::pt
