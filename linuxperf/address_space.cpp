#include "linuxperf/address_space.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace corr::linuxperf {

void AddressSpace::seal() {
  if (mappings_.size() <= most_without_tree) return;
  for (const Mapping& mapping : mappings_)
    boundaries_.insert(boundaries_.end(), {mapping.start, mapping.end});
  std::ranges::sort(boundaries_);
  boundaries_.erase(std::unique(boundaries_.begin(), boundaries_.end()), boundaries_.end());

  const std::size_t leaves = boundaries_.size();
  const auto for_each_node = [&](const Mapping& mapping, auto visit) {
    const auto leaf_of = [&](RuntimeAddress address) {
      return leaves +
             static_cast<std::size_t>(std::ranges::lower_bound(boundaries_, address) - boundaries_.begin());
    };
    for (std::size_t low = leaf_of(mapping.start), high = leaf_of(mapping.end); low < high;
         low /= 2, high /= 2) {
      if (low % 2 == 1) visit(low++);
      if (high % 2 == 1) visit(--high);
    }
  };
  first_member_.resize(2 * leaves + 1);
  for (const Mapping& mapping : mappings_)
    for_each_node(mapping, [&](std::size_t node) { ++first_member_[node]; });
  std::partial_sum(first_member_.begin(), first_member_.end(), first_member_.begin());
  members_.resize(first_member_.back());
  // Filling from the back leaves each list in order, and each index at its list's start.
  for (auto index = static_cast<std::uint32_t>(mappings_.size()); index-- > 0;) {
    for_each_node(mappings_[index], [&](std::size_t node) { members_[--first_member_[node]] = index; });
  }
}

AddressSpace::Neighbours AddressSpace::find(RuntimeAddress address, Moment moment) const {
  Neighbours found;
  if (mappings_.size() <= most_without_tree) {
    for (const Mapping& mapping : mappings_) {
      if (address < mapping.start || address >= mapping.end) continue;
      if (mapping.since > moment) return {found.current, &mapping};
      found.current = &mapping;
    }
    return found;
  }
  const auto after =
      static_cast<std::size_t>(std::ranges::upper_bound(boundaries_, address) - boundaries_.begin());
  if (after == 0) return found;
  for (std::size_t node = boundaries_.size() + after - 1; node > 0; node /= 2) {
    const std::span list =
        std::span(members_).subspan(first_member_[node], first_member_[node + 1] - first_member_[node]);
    const auto later = std::ranges::upper_bound(list, moment, {},
                                                [&](std::uint32_t index) { return mappings_[index].since; });
    if (later != list.begin() && (found.current == nullptr || &mappings_[later[-1]] > found.current)) {
      found.current = &mappings_[later[-1]];
    }
    if (later != list.end() && (found.next == nullptr || &mappings_[*later] < found.next)) {
      found.next = &mappings_[*later];
    }
  }
  return found;
}

}  // namespace corr::linuxperf
