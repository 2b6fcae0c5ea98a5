#include "cli/record/part_keeper.h"

#include <fmt/format.h>

#include <chrono>
#include <vector>

namespace corr::record {

std::string pid_of_part(const std::filesystem::path& path) {
  const std::string rest = path.filename().string().substr(counts_prefix.size());
  return rest.substr(0, rest.find_first_of(".-"));
}

PartKeeper::PartKeeper(std::filesystem::path folder, RunningBuilds& builds)
    : folder_(std::move(folder)), builds_(builds), watcher_([this] {
        for (; !is_done_; std::this_thread::sleep_for(std::chrono::milliseconds(10))) look_at_parts();
      }) {}

PartKeeper::~PartKeeper() {
  is_done_ = true;
  watcher_.join();
}

// Callgrind goes on writing to a file that it has open, whatever its name.
void PartKeeper::look_at_parts() {
  constexpr std::string_view mark = ".kept";
  std::vector<std::string> names;
  std::set<std::string> pids;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder_, failure), end; entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(counts_prefix) || name.ends_with(mark)) continue;
    if (name.find('.', counts_prefix.size()) == std::string::npos) {
      pids.insert(pid_of_part(name));
    } else {
      names.push_back(name);
    }
  }
  for (const std::string& name : names)
    std::filesystem::rename(folder_ / name, folder_ / fmt::format("{}.{:09}{}", name, ++renamed_, mark),
                            failure);
  for (const std::string& pid : pids) builds_.look_at(pid);
}

}  // namespace corr::record
