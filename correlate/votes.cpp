#include "correlate/votes.h"

#include <numeric>

namespace corr {

std::vector<double> density_boosts(const Track& track) {
  constexpr Nanoseconds close = 60'000;
  constexpr std::size_t enough_pmis = 100'000;
  // Added to both sides of each ratio, so that a class with few pairs keeps a factor near 1.
  constexpr double prior_pairs = 60;
  if (track.pmis.size() < 1000) return {};

  std::vector<double> pmis(every_pair_window + 1);
  std::vector<double> pairs(pmis.size());
  for (std::size_t index = 0; index < track.pmis.size(); index += track.pmis.size() / enough_pmis | 1) {
    const Pmi& pmi = track.pmis[index];
    const WindowIndex density = Spacing(track, pmi).density_class();
    ++pmis[density];
    if (pmi.partner != no_partner && track.distance_of(pmi) < close) ++pairs[density];
  }
  const double pairs_per_pmi =
      std::reduce(pairs.begin(), pairs.end()) / std::reduce(pmis.begin(), pmis.end());
  std::vector<double> boosts(pmis.size());
  for (std::size_t density = 0; density < boosts.size(); ++density) {
    boosts[density] =
        std::clamp((pmis[density] * pairs_per_pmi + prior_pairs) / (pairs[density] + prior_pairs), 0.5, 2.0);
  }
  return boosts;
}

}  // namespace corr
