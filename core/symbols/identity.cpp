#include "core/symbols/identity.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/model/deleted_mark.h"
#include "core/model/function_name.h"
#include "core/symbols/files.h"
#include "core/symbols/host.h"

namespace corr::symbols {
namespace {

constexpr std::uint64_t largest_page = 65536;

// A 64-bit kernel also runs the 32-bit programs of its family, and Apple silicon runs Intel's.
bool can_run(const Facts& facts, Architecture binary) {
  if (facts.architecture == Architecture::unknown || facts.architecture == binary) return true;
  if (facts.architecture == Architecture::x86_64) return binary == Architecture::x86;
  return facts.architecture == Architecture::arm64 &&
         (binary == Architecture::arm ||
          (binary == Architecture::x86_64 && facts.platform == Platform::apple));
}

// The first mapping of a program may span all of it, zero-filled data included.
std::uint64_t mappable_size(const ObjectFile& object) {
  std::uint64_t size = object.file.size();
  for (const Segment& segment : object.segments) {
    size = std::max(size, segment.range.start + segment.range.size - object.base);
  }
  return size + largest_page;
}

std::string wrong_kind(const Facts& facts, const Image& image, const ObjectFile& object) {
  const bool is_macho = object.format == ObjectFormat::macho;
  if (facts.platform != Platform::unknown && is_macho != (facts.platform == Platform::apple)) {
    return is_macho ? "it is Mach-O, and the recording is from Linux"
                    : "it is ELF, and the recording is from Apple";
  }
  const Architecture recorded = parse_architecture(image.architecture);
  if (recorded == Architecture::unknown ? !can_run(facts, object.architecture)
                                        : recorded != object.architecture) {
    return fmt::format("it is {} code, and the recording is of {}", name_of(object.architecture),
                       name_of(recorded == Architecture::unknown ? facts.architecture : recorded));
  }
  const bool is_too_small = image.kind == ImageKind::file && image.mapped_end > mappable_size(object);
  return is_too_small ? "it is smaller than the recorded mapping" : "";
}

// Overlay file systems put a layer number in the top bits of what they report.
bool is_same_inode(const Image& image, const std::string& path, const FileFacts& file) {
  if (static_cast<std::uint32_t>(image.inode.value_or(0)) != static_cast<std::uint32_t>(file.inode))
    return false;
  const std::uint64_t recorded = image.inode_generation.value_or(0);
  return recorded == 0 || inode_generation_of(path).value_or(recorded) == recorded;
}

// Demanglers differ, so only a name's last word is sought, in the mangled symbol.
std::string_view last_word_of(std::string_view bare) {
  const std::string_view word = bare.substr(bare.find_last_of(":.") + 1);
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return std::ranges::all_of(word, is_plain) && !word.starts_with("0x") && word != "lambda" ? word : "";
}

bool has_other_functions(const Image& image, const ObjectFile& object) {
  if (image.function_starts.empty() || !object.has_symbol_table) return false;
  std::multimap<LinkAddress, std::string_view> symbols;
  try {
    for (const FunctionSymbol& symbol : object.functions()) {
      if (image.function_starts.contains(symbol.range.start))
        symbols.emplace(symbol.range.start, symbol.name);
    }
  } catch (const Malformed&) {
    return false;  // Reading its names reports that.
  }
  int found = 0;
  int missing = 0;
  for (const auto& [start, name] : image.function_starts) {
    const std::string bare = bare_name(without_clone_suffixes(name));
    const std::string_view word = last_word_of(bare);
    const auto [first, last] = symbols.equal_range(start);
    const auto has_word = [&](const auto& symbol) {
      return symbol.second.find(word) != std::string_view::npos;
    };
    if (!word.empty()) ++(std::any_of(first, last, has_word) ? found : missing);
  }
  // A few may be namesakes, or have run only in part.
  return 4 * missing > found;
}

// For the file that is now at the recorded path.
std::string evidence_of_change(const Recording& recording, const Image& image, const std::string& path) {
  const FileFacts file = regular_file(path).value_or(FileFacts{});
  const RecordedOn host = where_recorded(recording.facts);
  const bool is_recorded_inode = is_same_inode(image, path, file);
  if (!is_recorded_inode) {
    if (host == RecordedOn::this_host && image.inode.value_or(0) != 0) {
      return "it has been replaced since the recording (its inode differs)";
    }
    if (host != RecordedOn::this_host && is_system_path(path)) {
      return "it is this machine's, and the recording has no build id to show that it ran there";
    }
  }
  if (image.path != path) return "the recorded file had been deleted";
  std::int64_t end = latest_end_of(recording).value_or(INT64_MAX);
  // A copy of the recording has a new date, so the times inside it must speak. The inode shows whose clock
  // they are.
  if (is_recorded_inode) end = std::min(end, latest_end_on_this_host(recording.facts).value_or(end));
  if (file.modified > end) return "it was modified after the recording";
  // `cp -p` sets the date back. But a link from perf's cache also touches a file.
  const bool was_touched = is_recorded_inode && file.links == 1 && file.touched > end;
  return was_touched ? "it was overwritten or its attributes were changed after the recording" : "";
}

}  // namespace

Verdict judge_identity(const Recording& recording, const Image& image, const ObjectFile& object,
                       bool was_given) {
  const char* id_name = recording.facts.platform == Platform::apple ? "UUID" : "build id";
  if (is_same_build_id(image.build_id, object.build_id)) return {};
  if (!image.build_id.empty()) {
    const std::string found = object.build_id.empty() ? fmt::format("it has no {}", id_name)
                                                      : fmt::format("its {} is {}", id_name, object.build_id);
    return {ImageState::mismatch, fmt::format("{}, and the recording has {}", found, image.build_id)};
  }

  std::string objection = wrong_kind(recording.facts, image, object);
  // A copy has an inode and a date of its own, so they are evidence only for the recorded file itself.
  const std::string path = recorded_path_of(image);
  const bool may_be_copy = was_given && where_recorded(recording.facts) != RecordedOn::this_host;
  if (objection.empty() && !may_be_copy && is_same_file(path, object.path)) {
    objection = evidence_of_change(recording, image, path);
  }
  if (objection.empty() && has_other_functions(image, object))
    objection = "its functions are not where the recording has them";
  if (!objection.empty()) return {ImageState::mismatch, objection};
  return {ImageState::unverified, fmt::format("the recording has no {} for it", id_name)};
}

std::string recorded_path_of(const Image& image) {
  return std::string(without_deleted_mark(image.path));
}

}  // namespace corr::symbols
