// Notices early in a read which images it samples, so that their symbols can be loaded meanwhile.
#pragma once

#include "core/model/binaries.h"
#include "core/model/recording.h"
#include "core/model/source.h"

namespace corr::linuxperf {

class HotImages {
 public:
  // `binaries` may be null.
  HotImages(const Recording& recording, Binaries* binaries) : recording_(recording), binaries_(binaries) {}

  // For at most a batch.
  void observe(std::span<const Sample> samples) {
    const std::uint64_t skipped = stride - 1 - samples_ % stride;
    samples_ += samples.size();
    if (skipped < samples.size() && samples[skipped].location != LocationId::none && binaries_ != nullptr)
      tally(samples[skipped].location);
  }

 private:
  static constexpr std::uint64_t stride = 2 * samples_per_batch;

  struct Seen {
    std::uint64_t samples = 0;
    bool is_hot = false;
  };

  void tally(LocationId location);

  const Recording& recording_;
  Binaries* binaries_;
  std::uint64_t samples_ = 0;
  IdVector<ImageId, Seen> seen_;
};

}  // namespace corr::linuxperf
