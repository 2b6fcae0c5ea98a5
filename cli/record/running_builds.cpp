#include "cli/record/running_builds.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/base/error.h"
#include "core/model/deleted_mark.h"
#include "core/symbols/files.h"
#include "core/symbols/object_file.h"

namespace corr::record {
namespace {

std::string build_id_at(const std::string& path) {
  try {
    return symbols::open_objects(path).front()->build_id;
  } catch (const Error&) {
    return {};  // It is gone, or is being written.
  }
}

}  // namespace

void RunningBuilds::look_at(const std::string& pid) {
  if (ended_.contains(pid)) return;
  std::ifstream maps("/proc/" + pid + "/maps");
  if (!maps) ended_.insert(pid);
  // "108000-109000 r-xp 00001000 fe:00 5314   /bin/app"
  for (std::string line; std::getline(maps, line);) {
    const std::size_t path_start = line.find('/');
    const bool is_code = line.substr(line.find(' ') + 1, 4).find('x') != std::string::npos;
    if (!is_code || path_start == std::string::npos) continue;
    const std::string path(without_deleted_mark(std::string_view(line).substr(path_start)));
    const bool is_gone = line.ends_with(deleted_mark);
    if (auto& by_pid = loaded_[path]; !by_pid.contains(pid))
      by_pid.emplace(pid, is_gone ? Build() : build_at(path));
  }
}

RunningBuilds::Object RunningBuilds::object_of(const std::string& pid, const std::string& path) {
  const Build now = build_at(path);
  std::map<std::string, Build>& by_pid = loaded_[path];
  const Build& ran = by_pid.try_emplace(pid, now).first->second;
  std::vector<Build>& named = named_[path];
  if (named.empty()) {
    // With its id, a reader can tell a build from the file that has taken its place.
    const bool has_now_run =
        std::ranges::any_of(by_pid, [&](const auto& entry) { return entry.second == now; });
    named.push_back(has_now_run || ran.id.empty() ? now : ran);
  }
  const auto number = static_cast<std::size_t>(std::ranges::find(named, ran) - named.begin());
  if (number == named.size()) named.push_back(ran);
  if (number == 0) return {path, ran.id};
  return {fmt::format("{}{}{}", path, number == 1 ? "" : fmt::format(".{}", number), deleted_mark), ran.id};
}

RunningBuilds::Build RunningBuilds::build_at(const std::string& path) {
  const std::optional<symbols::FileFacts> file = symbols::regular_file(path);
  if (!file) return {};
  const auto [entry, is_new] = files_.try_emplace({path, file->inode, file->modified});
  Build& build = entry->second;
  if (is_new) build.id = build_id_at(path);
  if (build.id.empty()) build.stand_in = fmt::format("{} {}", file->size, file->modified);
  return build;
}

}  // namespace corr::record
