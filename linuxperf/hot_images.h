// Notices early in a read which images it samples, so that their symbols can be loaded meanwhile.
#pragma once

#include "core/model/binaries.h"
#include "core/model/recording.h"

namespace corr::linuxperf {

class HotImages {
 public:
  // `binaries` may be null.
  HotImages(const Recording& recording, Binaries* binaries) : recording_(recording), binaries_(binaries) {}

  void observe(LocationId location) {
    if (++samples_ % stride == 0 && binaries_ != nullptr) tally(location, stride);
  }

  void observe_sum(LocationId location, std::uint64_t samples) {
    samples_ += samples;
    if (binaries_ != nullptr) tally(location, samples);
  }

 private:
  static constexpr std::uint64_t stride = 128;

  struct Seen {
    std::uint64_t samples = 0;
    bool is_hot = false;
  };

  void tally(LocationId location, std::uint64_t samples);

  const Recording& recording_;
  Binaries* binaries_;
  std::uint64_t samples_ = 0;
  IdVector<ImageId, Seen> seen_;
};

}  // namespace corr::linuxperf
