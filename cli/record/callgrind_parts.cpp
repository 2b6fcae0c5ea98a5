#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>
#include <map>
#include <set>

#include "callgrind/callgrind.h"
#include "callgrind/descriptions.h"
#include "cli/record/simulation.h"
#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/unicode.h"
#include "core/symbols/files.h"
#include "core/symbols/object_file.h"

namespace corr::record {
namespace {

std::string build_id_at(const std::string& path) {
  try {
    return symbols::open_objects(path).front()->build_id;
  } catch (const Malformed&) {
    return {};  // The run has deleted it.
  }
}

// Objects that changed after a process had started. The file that is there now is not the one that ran, so
// they get Linux's mark for that. Each process may have run another build.
class ReplacedObjects {
 public:
  bool add_if_replaced(const std::string& object, const CallgrindPart& part) {
    const std::optional<symbols::FileFacts> file = symbols::regular_file(object);
    // `mv` and `cp -p` keep the date. But a link from perf's cache also touches a file.
    if (!file || (file->links == 1 ? file->touched : file->modified) <= part.started) return false;
    pids_[object].insert(part.pid);
    return true;
  }

  void copy(std::istream& in, const CallgrindPart& part, std::ostream& out) const {
    for (std::string line; std::getline(in, line);) out << line << mark_for(line, part) << '\n';
  }

 private:
  // An object's path ends the first line that names it: "ob=(2) /bin/app".
  std::string mark_for(std::string_view line, const CallgrindPart& part) const {
    if (!line.starts_with("ob=") && !line.starts_with("cob=")) return {};
    const auto object = pids_.find(line.substr(std::min(line.find('/'), line.size())));
    if (object == pids_.end() || !object->second.contains(part.pid)) return {};
    return object->second.size() == 1 ? " (deleted)" : fmt::format(".{} (deleted)", part.pid);
  }

  std::map<std::string, std::set<std::string>, std::less<>> pids_;  // By object.
};

}  // namespace

std::uint64_t join_parts(const std::vector<CallgrindPart>& parts, const std::string& only_function,
                         const std::string& output) {
  // One at a time, as a script leaves more files than may be open at once.
  std::uint64_t instructions = 0;
  std::map<std::string, std::string> build_ids;
  ReplacedObjects replaced;
  for (const CallgrindPart& part : parts) {
    const std::unique_ptr<Source> source = callgrind::open_callgrind({InputFile::open_raw(part.path)});
    const Recording& recording = source->recording();
    if (recording.diagnostics.first_damage() != nullptr)
      throw Malformed("Valgrind did not finish its output");
    instructions += recording.events.begin()->weight;
    for (const Image& image : recording.images) {
      if (!replaced.add_if_replaced(image.path, part) && !build_ids.contains(image.path))
        build_ids[image.path] = build_id_at(image.path);
    }
  }
  utsname system{};
  ::uname(&system);

  write_atomically(output, [&](std::ostream& out) {
    for (const CallgrindPart& part : parts) {
      const bool is_first = &part == &parts.front();
      std::ifstream in(part.path, std::ios::binary);
      // The format's mark, its version and the creator stand once in a file.
      for (std::string line; std::getline(in, line);) {
        if (is_first) out << line << '\n';
        if (line.starts_with("creator:")) break;
      }
      if (is_first) {
        out << fmt::format("desc: {}: {}\ndesc: {}: {}\n", callgrind::architecture_description,
                           static_cast<const char*>(system.machine), callgrind::parts_description,
                           parts.size());
        if (!only_function.empty())
          out << fmt::format("desc: {}: {}\n", callgrind::only_description, printable(only_function));
        for (const auto& [object, id] : build_ids) {
          if (!id.empty())
            out << fmt::format("desc: {}: {} {}\n", callgrind::build_id_description, id, object);
        }
      }
      replaced.copy(in, part, out);
    }
  });
  return instructions;
}

}  // namespace corr::record
