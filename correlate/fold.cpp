#include "correlate/fold.h"

#include <algorithm>

#include "base/hash.h"

namespace corr {

std::size_t Fold::KeyHash::operator()(const CountKey& key) const {
  const std::uint64_t code = std::uint64_t{value_of(key.location)} << 32 | value_of(key.stack);
  const std::uint64_t place = std::uint64_t{value_of(key.thread)} << 16 | value_of(key.core);
  return mix(code, mix(place, key.time));
}

Tally& Fold::look_up(const CountKey& key) {
  const auto [entry, is_new] = indices_.try_emplace(key, static_cast<std::uint32_t>(counts_.size()));
  if (is_new) counts_.push_back({.key = key});
  const std::size_t location = value_of(key.location);
  if (location >= latest_.size()) latest_.resize(location + 1, unseen);
  latest_[location] = entry->second;
  return counts_[entry->second].tally;
}

std::vector<Count> Fold::take_counts() {
  indices_ = {};
  latest_ = {};
  std::ranges::sort(counts_, {}, &Count::key);
  return std::exchange(counts_, {});
}

std::uint64_t settle_counts(EventCounts& event, Fold& fold, Totals unlocated, const Filter& filter,
                            const Recording& recording) {
  event.counts = fold.take_counts();
  settle_totals(event, unlocated);
  return keep_selected_images(event, filter, recording);
}

}  // namespace corr
