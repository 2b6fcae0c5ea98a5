// Decodes the elements of an export's rows. A value is written once with an `id`, and later as an empty
// element with a `ref`.
#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <pugixml.hpp>
#include <vector>

#include "xctrace/values.h"

namespace corr::xctrace {

// One per file. Throws Malformed past a limit.
class CellReader {
 public:
  explicit CellReader(Values& values) : values_(values) {}

  // Valid until the next call.
  std::span<const Cell> read_row(pugi::xml_node row);

 private:
  Cell read(pugi::xml_node element, unsigned depth);
  Cell read_new(pugi::xml_node element, unsigned depth);
  Cell read_text(pugi::xml_node element, std::string_view tag);
  Cell read_list(std::string_view text);
  Cell read_binary(pugi::xml_node element);
  Cell read_frame(pugi::xml_node element, std::span<const Cell> parts);
  Cell read_thread(pugi::xml_node element, std::span<const Cell> parts);
  Cell read_stack(pugi::xml_node element, std::string_view tag, std::span<const Cell> parts);
  Index function_named(std::string_view name);

  // A redefinition overwrites, which suits ids that restart in each node as well as those that do not.
  void define(std::uint64_t id, Cell cell);
  Cell defined(std::uint64_t id) const;

  Values& values_;
  std::vector<Cell> cells_;  // The row's, then the parts of each element being read.
  std::vector<std::uint64_t> numbers_;
  std::vector<Index> frames_;

  // Ids count up from 1. Keeping kinds apart from values saves the padding of a Cell.
  std::vector<CellKind> kinds_by_id_;
  std::deque<std::uint64_t> values_by_id_;
  tsl::robin_map<std::uint64_t, Cell, MixingHash> outliers_;
};

}  // namespace corr::xctrace
