// A command may read a recording several times, and every read meets the same problems.
#pragma once

#include <algorithm>

#include "model/diagnostics.h"

namespace corr::linuxperf {

// Raises a diagnostic's count to what one read has found, so that nothing is counted twice.
inline void note_once(Diagnostics& diagnostics, Severity severity, std::string_view code,
                      std::string_view message, std::uint64_t count = 1) {
  const auto same = std::ranges::find_if(
      diagnostics, [&](const Diagnostic& entry) { return entry.code == code && entry.message == message; });
  const std::uint64_t known = same == diagnostics.end() ? 0 : same->count;
  if (count > known) diagnostics.add(severity, code, message, count - known);
}

}  // namespace corr::linuxperf
