// Turns linker names into the names that people wrote. A name that is not understood stays as it is.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/symbol.h"

namespace corr::symbols {

// C++, Rust (legacy and v0) and D. Rust names lose their hash, which differs from build to build.
std::string demangle(std::string_view name);

// Swift has no demangler outside its toolchain, so all names go through one run of `swift demangle`.
class SwiftNames {
 public:
  // Keeps a reference to the name if it is Swift's.
  void add(std::string& name);
  void add(std::span<SourcePosition> frames);

  // False if there were names and the tool is missing or failed.
  bool demangle_all();

 private:
  std::vector<std::string*> names_;
};

}  // namespace corr::symbols
