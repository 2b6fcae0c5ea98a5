// The values of an export by id. There is one for nearly every row, so each takes only eight bytes.
#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "xctrace/limits.h"
#include "xctrace/values.h"

namespace corr::xctrace {

class Definitions {
 public:
  // A redefinition overwrites, which suits ids that restart in each node as well as those that do not.
  void define(std::uint64_t id, Cell cell) {
    // Ids count up from 1, though an element is defined after its children. Any other must not claim memory.
    const bool is_dense = id <= ++defined_ + limits::nesting;
    while (is_dense && id / block_size >= blocks_.size()) blocks_.emplace_back(block_size);
    const bool has_slot = id / block_size < blocks_.size();
    const bool fits = has_slot && cell.value >> (64 - kind_bits) == 0 && cell.kind != CellKind::broken;
    if (has_slot)
      blocks_[id / block_size][id % block_size] = fits ? cell.value << kind_bits | value_of(cell.kind) : 0;
    if (!fits) outliers_[id] = cell;
  }

  Cell find(std::uint64_t id) const {
    const std::uint64_t packed =
        id / block_size < blocks_.size() ? blocks_[id / block_size][id % block_size] : 0;
    if (packed != 0) return {static_cast<CellKind>(packed % (1U << kind_bits)), packed >> kind_bits};
    const auto found = outliers_.find(id);
    return found == outliers_.end() ? Cell{CellKind::broken} : found->second;
  }

  // GCC drops a call that only prefetches unless it is inlined early.
  [[gnu::always_inline]] void prefetch(std::uint64_t id) const {
    if (id / block_size < blocks_.size()) __builtin_prefetch(&blocks_[id / block_size][id % block_size]);
  }

 private:
  static constexpr std::size_t block_size = 8192;
  static constexpr unsigned kind_bits = 4;

  std::uint64_t defined_ = 0;
  std::vector<std::vector<std::uint64_t>> blocks_;  // Value and kind; 0 means an outlier or undefined.
  tsl::robin_map<std::uint64_t, Cell, MixingHash> outliers_;
};

}  // namespace corr::xctrace
