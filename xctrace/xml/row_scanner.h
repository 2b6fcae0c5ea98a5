// Scans the <row> elements of an export into one flat list. Rows are nearly all of an export and mostly short
// references, for which building and walking a pugixml tree costs three times as much as this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace corr::xctrace {

// Points into the scanned text.
struct Element {
  enum class Link : std::uint8_t { none, defines, refers };

  const char* start = nullptr;  // Of its name.
  std::uint32_t id = 0;
  std::uint32_t size = 1;  // Itself and the descendants that follow it in the list.
  std::uint32_t name_size = 0;
  std::uint32_t text_offset = 0;
  std::uint32_t text_size = 0;
  Link link = Link::none;
  bool is_cdata = false;

  std::string_view tag() const { return {start, name_size}; }

  // Its first text that is not blank, trimmed. References to characters are left as they are.
  std::string_view raw_text() const { return {start + text_offset, text_size}; }
  std::string text() const;

  // Empty if there is none.
  std::string attribute(std::string_view name) const;
};

struct ScanProblem {
  std::size_t offset = 0;
  std::string cause;
  bool is_past_limit = false;
};

// After a problem, `into` holds the whole rows before it.
std::optional<ScanProblem> scan_rows(const std::string& rows, std::vector<Element>& into);

}  // namespace corr::xctrace
