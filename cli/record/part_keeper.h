// Callgrind numbers a process's parts from 1 again after exec, and would overwrite the earlier ones. While a
// keeper lives, each part is renamed as it appears: long before a new program can have started under
// Valgrind.
#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

#include "cli/record/running_builds.h"

namespace corr::record {

// The names of Callgrind's files go on with a pid.
inline constexpr std::string_view counts_prefix = "callgrind.out.";
std::string pid_of_part(const std::filesystem::path& path);

class PartKeeper {
 public:
  // A part's name ends in a dot and a number. Meanwhile the keeper shows `builds` each process that has a
  // file.
  PartKeeper(std::filesystem::path folder, RunningBuilds& builds);
  PartKeeper(const PartKeeper&) = delete;
  PartKeeper& operator=(const PartKeeper&) = delete;
  ~PartKeeper();

 private:
  void look_at_parts();

  std::filesystem::path folder_;
  RunningBuilds& builds_;
  std::uint64_t renamed_ = 0;
  std::atomic<bool> is_done_ = false;
  std::thread watcher_;
};

}  // namespace corr::record
