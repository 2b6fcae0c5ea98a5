#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "callgrind/callgrind.h"
#include "callgrind/descriptions.h"
#include "cli/record/part_keeper.h"
#include "cli/record/simulation.h"
#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/unicode.h"

namespace corr::record {
namespace {

// An object's path ends the first line that names it: "ob=(2) /bin/app".
void copy_with_names_of_builds(std::istream& part, const std::string& pid, RunningBuilds& builds,
                               std::ostream& out) {
  for (std::string line; std::getline(part, line);) {
    const std::size_t path =
        line.starts_with("ob=") || line.starts_with("cob=") ? line.find('/') : std::string::npos;
    if (path != std::string::npos)
      line.replace(path, line.size(), builds.object_of(pid, line.substr(path)).name);
    out << line << '\n';
  }
}

}  // namespace

std::uint64_t join_parts(const std::vector<std::string>& paths, RunningBuilds& builds,
                         const std::string& only_function, const std::string& output) {
  // One at a time, as a script leaves more files than may be open at once.
  std::uint64_t instructions = 0;
  std::map<std::string, std::string> build_ids;
  for (const std::string& path : paths) {
    const std::unique_ptr<Source> part = callgrind::open_callgrind({InputFile::open_raw(path)});
    const Recording& recording = part->recording();
    if (recording.diagnostics.first_damage() != nullptr)
      throw Malformed("Valgrind did not finish its output");
    instructions += recording.events.begin()->weight;
    for (const Image& image : recording.images) {
      RunningBuilds::Object object = builds.object_of(pid_of_part(path), image.path);
      build_ids[object.name] = std::move(object.build_id);
    }
  }
  utsname system{};
  ::uname(&system);

  write_atomically(output, [&](std::ostream& out) {
    for (const std::string& path : paths) {
      const bool is_first = &path == &paths.front();
      std::ifstream part(path, std::ios::binary);
      // The format's mark, its version and the creator stand once in a file.
      for (std::string line; std::getline(part, line);) {
        if (is_first) out << line << '\n';
        if (line.starts_with("creator:")) break;
      }
      if (is_first) {
        out << fmt::format("desc: {}: {}\ndesc: {}: {}\n", callgrind::architecture_description,
                           static_cast<const char*>(system.machine), callgrind::parts_description,
                           paths.size());
        if (!only_function.empty())
          out << fmt::format("desc: {}: {}\n", callgrind::only_description, printable(only_function));
        for (const auto& [object, id] : build_ids) {
          if (!id.empty())
            out << fmt::format("desc: {}: {} {}\n", callgrind::build_id_description, id, object);
        }
      }
      copy_with_names_of_builds(part, pid_of_part(path), builds, out);
    }
  });
  return instructions;
}

}  // namespace corr::record
