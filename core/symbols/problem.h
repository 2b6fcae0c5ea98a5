// Why part of an image's names or lines could not be had, in words for the user.
#pragma once

#include <string>

namespace corr::symbols {

enum class Lack { names, lines, code, inlines, callers, fields, proof };

struct Problem {
  Lack lack = Lack::names;
  std::string cause;   // Completes "because ...", and names the file.
  std::string advice;  // A sentence, without its full stop.

  auto operator<=>(const Problem&) const = default;
};

inline Problem damage_in(const std::string& file, const std::string& cause, Lack lack) {
  return {lack, file + " is damaged (" + cause + ')',
          "Pass an intact copy with --symbols, or rebuild it and record again"};
}

inline Problem change_of(const std::string& file, Lack lack) {
  return {
      lack, file + " changed while it was being read",
      "Run corr again once the build is over, and pass the recorded build with --symbols if it was replaced"};
}

}  // namespace corr::symbols
