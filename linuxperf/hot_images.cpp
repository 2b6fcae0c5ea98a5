#include "linuxperf/hot_images.h"

#include <algorithm>

namespace corr::linuxperf {

void HotImages::tally(LocationId location, std::uint64_t samples) {
  const ImageId image = recording_.locations[location].image;
  if (image == ImageId::none) return;
  seen_.resize(recording_.images.size());
  Seen& seen = seen_[image];
  if (seen.samples == 0) binaries_->expect(image, false);
  seen.samples += samples;
  // A tenth of the samples so far, and more than a few.
  if (seen.samples >= std::max(samples_ / 10, 16 * stride) && !std::exchange(seen.is_hot, true))
    binaries_->expect(image, true);
}

}  // namespace corr::linuxperf
