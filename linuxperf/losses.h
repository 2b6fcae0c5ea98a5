// Tells the user what the kernel and perf did not record, and how to lose less.
#pragma once

#include "core/model/recording.h"
#include "linuxperf/sample_decoder.h"

namespace corr::linuxperf {

struct Losses {
  std::uint64_t lost_records = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t filtered_samples = 0;
  std::uint64_t throttles = 0;
};

// Call it once `samples` has been through the file, and the recording has its events.
void report_losses(const Losses& losses, const SampleDecoder& samples, Recording& recording);

}  // namespace corr::linuxperf
