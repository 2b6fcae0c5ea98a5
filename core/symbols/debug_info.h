// Files, lines and inline chains, from DWARF or whatever a binary has in its place.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/symbol.h"
#include "core/symbols/function_data.h"
#include "core/symbols/object_file.h"
#include "core/symbols/problem.h"

namespace corr::symbols {

using Frames = std::vector<SourcePosition>;  // As Symbol::frames.

// Where to look for the further files that debug information refers to.
struct DebugPlaces {
  std::vector<std::string> packages;  // The .dwp files of a split build.
  Object supplement;                  // What `dwz -m` moved out of the file.
  std::vector<std::string> folders;   // Those of the binary.

  // Where a file that the build left at this path may be now, best first. Thread-safe.
  std::function<std::vector<std::string>(const std::string&)> paths_for;
};

class DebugInfo {
 public:
  virtual ~DebugInfo() = default;

  // Demangled. The work is spread over `jobs` threads, which changes no result. Damage costs the frames that
  // depend on it, and is never thrown.
  virtual std::vector<Frames> frames_at(std::span<const LinkAddress> addresses, unsigned jobs) = 0;

  // The stretch of the real function that holds the address.
  virtual std::optional<AddressRange> function_around(LinkAddress /*address*/) { return std::nullopt; }

  // The variables of the function that holds the address. The caller adds the code, and what else the binary
  // says.
  virtual std::optional<FunctionData> data_around(LinkAddress /*address*/, DataSearch /*search*/,
                                                  unsigned /*jobs*/) {
    return std::nullopt;
  }
  virtual std::optional<StaticVariable> static_at(LinkAddress /*address*/) { return std::nullopt; }

  // Whether this text is what the compiler read, for a file that frames_at has named. Absent if the compiler
  // left no checksum.
  virtual std::optional<bool> was_compiled_from(const std::string& /*file*/,
                                                std::string_view /*text*/) const {
    return std::nullopt;
  }

  const std::optional<Problem>& problem() const { return problem_; }

 protected:
  // Keeps the least, which unlike the first does not depend on the order of the questions.
  void note(const std::optional<Problem>& problem) {
    if (problem && (!problem_ || *problem < *problem_)) problem_ = problem;
  }

 private:
  std::optional<Problem> problem_;
};

// Only the units that hold an asked address are parsed. Throws Malformed.
std::unique_ptr<DebugInfo> open_dwarf(Object object, DebugPlaces places, unsigned jobs);

// A short way to the innermost file and line, as one frame with no function. Where it is null or gives no
// frame, open_dwarf may still know, or say what is damaged.
std::unique_ptr<DebugInfo> open_line_tables(const Object& object, unsigned jobs);

}  // namespace corr::symbols
