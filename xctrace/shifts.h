// Undoes the shifts that Instruments applies to addresses. A derived table's leaf is the PC or the PC plus
// one, and a caller is the return address less 0, 1 or 2, all depending on the release.
#pragma once

#include <optional>

#include "xctrace/capture.h"

namespace corr::xctrace {

// Of each table.
inline constexpr std::size_t rows_to_examine = 4096;

class Shifts {
 public:
  // Measures the shifts in the run's own rows where it can.
  Shifts(const CapturedRun& run, const Values& values);

  // The exact PC, and the return address less one. `binary` may be no_index.
  std::uint64_t leaf(std::uint64_t address, StackForm form, Index binary) const;
  std::uint64_t caller(std::uint64_t address, StackForm form, Index binary) const;

  Architecture architecture() const { return architecture_; }

  // Nothing tells whether the leaves of StackForm::addresses are shifted; they are taken as they are.
  bool is_guessing() const;

 private:
  bool is_arm64(Index binary) const;

  std::vector<Architecture> binary_architectures_;
  Architecture architecture_;
  std::optional<bool> measured_plus_one_;  // From rows that a raw table also holds.
  std::optional<bool> release_plus_one_;
};

}  // namespace corr::xctrace
