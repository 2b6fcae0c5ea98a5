// Which build of each binary the processes of a simulated run had loaded. Callgrind gives only paths, and by
// the end another build may be there. Linux only, as Valgrind is.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace corr::record {

class RunningBuilds {
 public:
  // Notes the code that the process has mapped now.
  void look_at(const std::string& pid);

  struct Object {
    std::string name;      // Its path, with a mark where that would stand for another build.
    std::string build_id;  // Empty if it has none.
  };

  // Call it once the run is over. An object that came and went unseen is taken to be what is there now.
  Object object_of(const std::string& pid, const std::string& path);

 private:
  struct Build {
    std::string id;
    std::string stand_in;  // Its size and date, if it has no id.

    auto operator<=>(const Build&) const = default;
  };

  Build build_at(const std::string& path);

  std::set<std::string> ended_;
  std::map<std::tuple<std::string, std::uint64_t, std::int64_t>, Build> files_;  // By path, inode and date.
  std::map<std::string, std::map<std::string, Build>> loaded_;                   // By path and pid.
  std::map<std::string, std::vector<Build>> named_;  // By path. The first keeps the path as its name.
};

}  // namespace corr::record
