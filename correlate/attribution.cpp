#include "correlate/attribution.h"

#include "correlate/votes.h"

namespace corr {
namespace {

// A time sample, and the weight of the PMIs close to it.
struct Donor {
  std::uint32_t time_sample = no_partner;
  double weight = 0;
  double factor = 1;  // Already in the weight.
};

struct Donors {
  std::vector<Donor> in_time_order;
  double weight = 0;
  double paired_weight = 0;  // Of every PMI that has a partner.
};

Donors donors_in(WindowIndex window, const Track& track, const Adjustments& adjustments) {
  Donors donors;
  const Nanoseconds width = width_of(window);
  for (const Pmi& pmi : track.pmis) {
    if (pmi.partner == no_partner) continue;
    donors.paired_weight += static_cast<double>(pmi.weight);
    if (track.distance_of(pmi) >= width) continue;
    const double weight = static_cast<double>(pmi.weight) * votes_of(track, pmi);
    if (weight == 0) continue;
    if (donors.in_time_order.empty() || donors.in_time_order.back().time_sample != pmi.partner) {
      const std::uint32_t function = adjustments.functions.function_of(track.times[pmi.partner].location);
      donors.in_time_order.push_back(
          {.time_sample = pmi.partner, .factor = adjustments.weight_factors[function]});
    }
    Donor& donor = donors.in_time_order.back();
    donor.weight += weight * donor.factor;
    donors.weight += weight * donor.factor;
  }
  return donors;
}

WindowIndex narrowest_with_a_vote(const Track& track) {
  WindowIndex narrowest = every_pair_window;
  for (const Pmi& pmi : track.pmis) {
    if (pmi.partner == no_partner || pmi.weight == 0 || votes_of(track, pmi) == 0) continue;
    narrowest = std::min(narrowest, window_of(track.distance_of(pmi)));
  }
  return narrowest;
}

class Ledger {
 public:
  Ledger(const Track& track, const Adjustments& adjustments, Fold& fold)
      : track_(track), adjustments_(adjustments), fold_(fold) {}

  // Summed over a donor's PMIs, the variance is the square of the donor's weight.
  void credit(const Pmi& pmi, const Donor& donor) const {
    const TimeSample& sample = track_.times[donor.time_sample];
    const double variance =
        static_cast<double>(pmi.weight) * donor.weight *
        adjustments_.variance_factors[adjustments_.functions.function_of(sample.location)];
    fold_.tally_of({.time = pmi.time,
                    .location = sample.location,
                    .stack = sample.stack,
                    .thread = pmi.thread,
                    .core = pmi.core}) += {1, pmi.weight, 1, pmi.weight, variance};
  }

 private:
  const Track& track_;
  const Adjustments& adjustments_;
  Fold& fold_;
};

void credit_partners(std::span<const Pmi> pmis, const Ledger& ledger) {
  for (std::size_t first = 0, end = 0; first < pmis.size(); first = end) {
    Donor donor{pmis[first].partner};
    // An unpaired PMI may lie between two that share a time sample.
    for (; end < pmis.size() && (pmis[end].partner == donor.time_sample || pmis[end].partner == no_partner);
         ++end) {
      if (pmis[end].partner != no_partner) donor.weight += static_cast<double>(pmis[end].weight);
    }
    for (const Pmi& pmi : pmis.subspan(first, end - first)) {
      if (pmi.partner != no_partner) ledger.credit(pmi, donor);
    }
  }
}

// Lays the PMIs and the scaled donors end to end, side by side.
void deal_out(std::span<const Pmi> pmis, const Donors& donors, const Ledger& ledger) {
  const double scale = donors.paired_weight / donors.weight;
  auto donor = donors.in_time_order.begin();
  double room = donor->weight * scale;
  for (const Pmi& pmi : pmis) {
    if (pmi.partner == no_partner) continue;
    const auto weight = static_cast<double>(pmi.weight);
    while (room <= weight / 2 && donor + 1 != donors.in_time_order.end()) room += (++donor)->weight * scale;
    room -= weight;
    // Extrapolating makes a function no surer, so its variance stays what it was without the factor.
    ledger.credit(pmi, {donor->time_sample, donor->weight * scale / (donor->factor * donor->factor)});
  }
}

}  // namespace

void attribute_track(const Track& track, WindowIndex window, const Adjustments& adjustments, Fold& fold) {
  const Ledger ledger(track, adjustments, fold);
  if (window == every_pair_window) return credit_partners(track.pmis, ledger);
  const Donors donors = donors_in(window, track, adjustments);
  if (donors.weight > 0) return deal_out(track.pmis, donors, ledger);
  // A thread with nothing inside the window stretches it, as in WindowTable.
  attribute_track(track, narrowest_with_a_vote(track), adjustments, fold);
}

}  // namespace corr
