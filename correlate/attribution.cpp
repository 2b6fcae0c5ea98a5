#include "correlate/attribution.h"

namespace corr {
namespace {

// A time sample, and the weight of the PMIs close to it.
struct Donor {
  std::uint32_t time_sample = no_partner;
  double weight = 0;
};

// Walks the donors in time order without storing them.
class DonorCursor {
 public:
  DonorCursor(const Track& track, Nanoseconds reach) : track_(track), reach_(reach) {}

  const Donor& of_partner(std::uint32_t partner) {
    while (donor_.time_sample != partner && advance()) {
    }
    return donor_;
  }

  // The donor under a point of the donors' weights laid end to end.
  const Donor& at_weight(double position) {
    while (weight_so_far_ <= position && advance()) {
    }
    return donor_;
  }

 private:
  bool advance() {
    Donor next;
    for (; next_ < track_.pmis.size(); ++next_) {
      const Pmi& pmi = track_.pmis[next_];
      if (pmi.partner == no_partner || track_.distance_of(pmi) >= reach_) continue;
      if (next.time_sample != no_partner && pmi.partner != next.time_sample) break;
      next = {pmi.partner, next.weight + static_cast<double>(pmi.weight)};
    }
    if (next.time_sample == no_partner) return false;
    donor_ = next;
    weight_so_far_ += next.weight;
    return true;
  }

  const Track& track_;
  Nanoseconds reach_;
  std::size_t next_ = 0;
  Donor donor_;
  double weight_so_far_ = 0;
};

struct Split {
  Nanoseconds reach = no_time;  // Close pairs are less than this far apart.
  double close = 0;
  double far = 0;
};

// Stretches the window, as WindowTable does, for a thread that has nothing inside it.
Split split_pairs(const Track& track, WindowIndex window) {
  Split split{.reach = width_of(window)};
  Nanoseconds closest = no_time;
  for (const Pmi& pmi : track.pmis) {
    if (pmi.partner == no_partner || pmi.weight == 0) continue;
    const Nanoseconds distance = track.distance_of(pmi);
    closest = std::min(closest, distance);
    (distance < split.reach ? split.close : split.far) += static_cast<double>(pmi.weight);
  }
  if (split.far == 0) return {.close = split.close};
  return split.close > 0 ? split : split_pairs(track, window_of(closest));
}

}  // namespace

void attribute_track(const Track& track, WindowIndex window, const FunctionIndex& functions,
                     std::span<const double> variance_factors, Fold& fold) {
  const Split split = split_pairs(track, window);
  const double scale = split.far > 0 ? 1 + split.far / split.close : 1;
  const double close_per_far = split.far > 0 ? split.close / split.far : 0;
  DonorCursor partners(track, split.reach);
  DonorCursor lenders(track, split.reach);
  double far_so_far = 0;
  for (const Pmi& pmi : track.pmis) {
    if (pmi.partner == no_partner) continue;
    const auto weight = static_cast<double>(pmi.weight);
    const bool is_close = track.distance_of(pmi) < split.reach;
    const Donor& donor = is_close ? partners.of_partner(pmi.partner)
                                  : lenders.at_weight((far_so_far + weight / 2) * close_per_far);
    if (!is_close) far_so_far += weight;

    const TimeSample& sample = track.times[donor.time_sample];
    // Summed over a donor's PMIs, this is the square of its scaled weight.
    const double variance =
        weight * donor.weight * scale * variance_factors[functions.function_of(sample.location)];
    fold.tally_of({.time = pmi.time,
                   .location = sample.location,
                   .stack = sample.stack,
                   .thread = pmi.thread,
                   .core = pmi.core}) += {1, pmi.weight, 1, pmi.weight, variance};
  }
}

}  // namespace corr
