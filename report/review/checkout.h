// Finds a recording's source files in the checkout under review, wherever they were built.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace corr {

class Checkout {
 public:
  // Empty is the working directory. Throws Error if it is not a folder.
  explicit Checkout(const std::string& root);

  // The path from the root: of the file itself if it is inside, else of the longest ending of its path that
  // exists there.
  std::optional<std::string> find(const std::string& file) const;

 private:
  std::filesystem::path root_;
};

}  // namespace corr
