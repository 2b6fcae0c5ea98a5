// Files and lines from DWARF 5's line tables alone. They name their own folders, so the units, which are most
// of the debug information, need not be inflated or parsed.
#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/symbols/debug_info.h"
#include "core/symbols/dwarf_unit.h"
#include "core/symbols/line_program.h"

namespace corr::symbols {
namespace {

class LineTables final : public DebugInfo {
 public:
  LineTables(const Object& object, unsigned jobs)
      : lines_(read_debug_section(*object, "line")),
        strings_(read_debug_section(*object, "line_str")),
        file_(object, {.lines = lines_.bytes, .line_strings = strings_.bytes}, false, nullptr) {
    const std::vector<std::uint64_t> tables = self_contained_line_tables(file_);
    std::vector<std::vector<LinkAddress>> starts(tables.size());
    parallel_for(tables.size(), jobs,
                 [&](std::size_t index) { starts[index] = starts_of_sequences(file_, tables[index]); });
    for (std::size_t index = 0; index < tables.size(); ++index) {
      for (const LinkAddress start : starts[index]) sequences_.push_back({start, tables[index]});
    }
    // An inline function is in the table of every unit that has a copy, and the linker keeps the first.
    std::ranges::sort(sequences_, {},
                      [](const Sequence& each) { return std::pair(each.start, ~each.table); });
  }

  std::vector<Frames> frames_at(std::span<const LinkAddress> addresses, unsigned jobs) override {
    std::map<std::uint64_t, std::vector<std::size_t>> by_table;
    for (std::size_t index = 0; index < addresses.size(); ++index) {
      const auto after = std::ranges::upper_bound(sequences_, addresses[index], {}, &Sequence::start);
      if (after != sequences_.begin()) by_table[std::prev(after)->table].push_back(index);
    }
    const std::vector work(by_table.begin(), by_table.end());
    std::vector<Frames> frames(addresses.size());
    parallel_for(work.size(), jobs, [&](std::size_t job) {
      try {
        look_up(work[job].first, work[job].second, addresses, frames);
      } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): the units are asked next, and report it.
      }
    });
    return frames;
  }

  std::optional<bool> was_compiled_from(const std::string& file, std::string_view text) const override {
    return names_.was_compiled_from(file, text);
  }

 private:
  struct Sequence {
    LinkAddress start{};
    std::uint64_t table = 0;
  };

  void look_up(std::uint64_t offset, std::span<const std::size_t> indexes,
               std::span<const LinkAddress> addresses, std::span<Frames> frames) {
    const std::unique_ptr<llvm::DWARFContext> context = file_.context_for({}, llvm::consumeError);
    llvm::DWARFDebugLine::LineTable table;
    read_line_table(file_, *context, offset, table);
    const auto& folders = table.Prologue.IncludeDirectories;
    const char* folder = folders.empty() ? nullptr : llvm::dwarf::toString(folders.front(), nullptr);
    if (folder == nullptr) return;
    std::map<std::uint64_t, const std::string*> files;
    for (const std::size_t index : indexes) {
      const llvm::DWARFDebugLine::Row* row = row_at(table, addresses[index]);
      if (row == nullptr) continue;
      const std::string*& file = files[row->File];
      if (file == nullptr) file = &names_.file_name(table, row->File, folder);
      if (!file->empty()) frames[index] = {{{}, *file, row->Line}};
    }
  }

  DebugSection lines_;
  DebugSection strings_;
  DwarfFile file_;
  std::vector<Sequence> sequences_;
  mutable DwarfNames names_;
};

}  // namespace

std::unique_ptr<DebugInfo> open_line_tables(const Object& object, unsigned jobs) {
  // Such a file's sections each start at address 0.
  if (object->is_relocatable) return nullptr;
  try {
    return std::make_unique<LineTables>(object, jobs);
  } catch (const Malformed&) {
    return nullptr;
  }
}

}  // namespace corr::symbols
