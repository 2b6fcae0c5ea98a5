// Counter arrays, and the readings that Instruments takes at context switches.
#pragma once

#include <map>
#include <vector>

#include "xctrace/capture.h"

namespace corr::xctrace {

// How many of a row's values are counters. Some releases write the whole array twice.
std::size_t counter_count(const Table& table, const Values& values);

// The table of switch readings that belongs to `table`; null if the input has none.
const Table* switch_readings_for(const Table& table, const CapturedRun& run);

// Raw tables hold running totals per core. Readings must arrive in time order, switch readings included.
class CounterDifferences {
 public:
  // Replaces totals by their growth since the core's previous reading; its first gives zeros.
  void subtract_previous(CoreId core, std::vector<std::uint64_t>& totals);

  // Counters that went backwards, and so gave zero.
  std::uint64_t resets() const { return resets_; }

 private:
  std::map<CoreId, std::vector<std::uint64_t>> previous_;
  std::uint64_t resets_ = 0;
};

}  // namespace corr::xctrace
