// The mark that Linux adds to the path of a file that was deleted while mapped.
#pragma once

#include <string_view>

namespace corr {

inline constexpr std::string_view deleted_mark = " (deleted)";

constexpr std::string_view without_deleted_mark(std::string_view path) {
  if (path.ends_with(deleted_mark)) path.remove_suffix(deleted_mark.size());
  return path;
}

}  // namespace corr
