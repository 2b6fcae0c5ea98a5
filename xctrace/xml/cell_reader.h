// Decodes the elements of an export's rows. A value is written once with an `id`, and later as an empty
// element with a `ref`.
#pragma once

#include <vector>

#include "xctrace/values.h"
#include "xctrace/xml/definitions.h"
#include "xctrace/xml/row_scanner.h"

namespace corr::xctrace {

// One per file. Throws Malformed past a limit.
class CellReader {
 public:
  explicit CellReader(Values& values) : values_(values) {}

  // `rest` is a scanned list from the row onwards. The result is valid until the next call.
  std::span<const Cell> read_row(std::span<const Element> rest);

 private:
  // The descendants of an element follow it in memory.
  Cell read(const Element& element);
  Cell read_new(const Element& element);
  Cell read_text(const Element& element, std::string_view tag);
  Cell read_list(std::string_view text);
  Cell read_binary(const Element& element);
  Cell read_frame(const Element& element, std::span<const Cell> parts);
  Cell read_thread(const Element& element, std::span<const Cell> parts);
  Cell read_stack(const Element& element, std::string_view tag, std::span<const Cell> parts);
  Index function_named(std::string_view name);

  Values& values_;
  std::vector<Cell> cells_;  // The row's, then the parts of each element being read.
  std::vector<std::uint64_t> numbers_;
  std::vector<Index> frames_;
  Definitions definitions_;
  const Element* end_ = nullptr;  // Of the list being read.
};

}  // namespace corr::xctrace
