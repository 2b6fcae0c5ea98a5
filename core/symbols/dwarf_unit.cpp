#include "core/symbols/dwarf_unit.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/symbols/demangle.h"
#include "core/symbols/files.h"
#include "core/symbols/line_program.h"

namespace corr::symbols {
namespace {

namespace dwarf = llvm::dwarf;

}  // namespace

const std::string& DwarfNames::function_name(const char* mangled) {
  std::string key = mangled == nullptr ? "" : mangled;
  std::unique_lock lock(mutex_);
  if (const auto known = demangled_.find(key); known != demangled_.end()) return known->second;
  lock.unlock();
  std::string readable = demangle(key);
  lock.lock();
  return demangled_.try_emplace(std::move(key), std::move(readable)).first->second;
}

const std::string& DwarfNames::file_name(const llvm::DWARFDebugLine::LineTable& table, std::uint64_t index,
                                         std::string_view folder) {
  std::string path;
  const bool is_known = table.getFileNameByIndex(
      index, folder, llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path);
  const std::scoped_lock lock(mutex_);
  const auto [tidy, is_new] = tidy_paths_.try_emplace(path);
  if (is_new) tidy->second = tidy_path(path);
  if (is_known && table.Prologue.ContentTypes.HasMD5)
    checksums_.emplace(tidy->second, table.Prologue.getFileNameEntry(index).Checksum);
  return tidy->second;
}

std::optional<bool> DwarfNames::was_compiled_from(const std::string& file, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  const auto [first, last] = checksums_.equal_range(file);
  if (first == last) return std::nullopt;
  const llvm::MD5::MD5Result checksum = llvm::MD5::hash({as_bytes(text).data(), text.size()});
  return std::any_of(first, last, [&](const auto& entry) { return entry.second == checksum; });
}

DwarfUnit::DwarfUnit(const DwarfFile& file, std::uint64_t offset, SplitDwarf& split, DwarfNames& names,
                     unsigned jobs)
    : names_(names) {
  try {
    unit_.emplace(file, offset);
    if (const char* folder = unit_->text_of(unit_->root().find(dwarf::DW_AT_comp_dir))) folder_ = folder;
    half_ = split.half_of(*unit_);
    parallel_for(2, jobs,
                 [&](std::size_t job) { job == 0 ? read_scopes() : read_line_table(*unit_, lines_); });
  } catch (const Malformed& damage) {
    damage_ = damage_in(file.object->path, damage.cause(), Lack::lines);
  }
}

Frames DwarfUnit::frames_at(LinkAddress address) {
  if (damage_) return {};
  llvm::SmallVector<const OpenScope*, 16> chain;
  try {
    for (const Stretch* stretch = stretch_at(functions_, address); stretch != nullptr;
         stretch = stretch_at(chain.back()->inlined, address)) {
      chain.push_back(&open(stretch->scope));
    }
  } catch (const Malformed& damage) {
    damage_ = damage_in(entries().file().object->path, damage.cause(), Lack::lines);
    return {};
  }
  const llvm::DWARFDebugLine::Row* row = row_at(lines_, address);
  Frames frames(std::max<std::size_t>(chain.size(), row != nullptr ? 1 : 0));
  if (row != nullptr) frames.front() = {{}, file_name(row->File), row->Line};
  for (std::size_t depth = 0; depth < chain.size(); ++depth) {
    const OpenScope& scope = *chain[chain.size() - 1 - depth];
    frames[depth].function = *scope.name;
    if (depth + 1 == chain.size() || scope.call_file == nullptr) continue;
    frames[depth + 1] = {{}, *scope.call_file, scope.call_line};
  }
  return frames;
}

std::optional<AddressRange> DwarfUnit::function_around(LinkAddress address) const {
  const Stretch* stretch = damage_ ? nullptr : stretch_at(functions_, address);
  return stretch == nullptr ? std::nullopt : std::optional(stretch->range);
}

std::optional<Problem> DwarfUnit::problem() const {
  if (half_.unit && half_.file->object->has_changed())
    return change_of(half_.file->object->path, Lack::lines);
  return damage_ ? damage_ : half_.problem;
}

void DwarfUnit::read_scopes() try {
  constexpr std::size_t no_scope = SIZE_MAX;
  const UnitReader& unit = entries();
  std::vector<std::size_t> parents;
  std::uint64_t offset = unit.native().getHeaderSize();
  do {
    const std::uint64_t start = offset;
    const llvm::DWARFAbbreviationDeclaration* layout = unit.skip_entry(offset);
    const dwarf::Tag tag = layout == nullptr ? dwarf::DW_TAG_null : layout->getTag();
    // Most functions are only declared.
    const bool is_function =
        tag == dwarf::DW_TAG_subprogram &&
        (layout->findAttributeIndex(dwarf::DW_AT_low_pc) || layout->findAttributeIndex(dwarf::DW_AT_ranges));
    const bool is_scope = is_function || tag == dwarf::DW_TAG_inlined_subroutine;
    if (is_scope) scopes_.push_back({start, scopes_.size() + 1, !is_function});
    if (is_function) add_stretches(scopes_.size() - 1, functions_);
    if (layout != nullptr && layout->hasChildren()) {
      parents.push_back(is_scope ? scopes_.size() - 1 : no_scope);
    } else if (layout == nullptr && !parents.empty()) {
      if (parents.back() != no_scope) scopes_[parents.back()].end = scopes_.size();
      parents.pop_back();
    }
  } while (!parents.empty() && offset < unit.native().getNextUnitOffset());
  sort(functions_);
} catch (const Malformed& damage) {
  damage_ = damage_in(entries().file().object->path, damage.cause(), Lack::lines);
}

void DwarfUnit::add_stretches(std::size_t scope, std::vector<Stretch>& stretches) const {
  const llvm::DWARFDebugInfoEntry entry = entries().entry_at(scopes_[scope].offset);
  for (const AddressRange& range : entries().ranges_of({&entries().native(), &entry}))
    stretches.push_back({range, scope});
}

const DwarfUnit::OpenScope& DwarfUnit::open(std::size_t index) {
  const auto [slot, is_new] = open_scopes_.try_emplace(index);
  OpenScope& scope = slot->second;
  if (!is_new) return scope;
  const llvm::DWARFDebugInfoEntry stored = entries().entry_at(scopes_[index].offset);
  const llvm::DWARFDie entry(&entries().native(), &stored);
  scope.name = &names_.function_name(entries().name_of(stored));
  if (const auto file = dwarf::toUnsigned(entry.find(dwarf::DW_AT_call_file))) {
    scope.call_file = &file_name(*file);
    scope.call_line = dwarf::toUnsigned(entry.find(dwarf::DW_AT_call_line), 0);
  }
  for (std::size_t inner = index + 1; inner < scopes_[index].end; inner = scopes_[inner].end) {
    if (scopes_[inner].is_inlined) add_stretches(inner, scope.inlined);
  }
  sort(scope.inlined);
  return scope;
}

const std::string& DwarfUnit::file_name(std::uint64_t index) {
  const std::string*& name = files_[index];
  if (name == nullptr) name = &names_.file_name(lines_, index, folder_);
  return *name;
}

const DwarfUnit::Stretch* DwarfUnit::stretch_at(const std::vector<Stretch>& stretches, LinkAddress address) {
  const auto after =
      std::ranges::upper_bound(stretches, address, {}, [](const Stretch& part) { return part.range.start; });
  return after != stretches.begin() && std::prev(after)->range.contains(address) ? &*std::prev(after)
                                                                                 : nullptr;
}

void DwarfUnit::sort(std::vector<Stretch>& stretches) {
  std::ranges::stable_sort(stretches, {}, [](const Stretch& part) { return part.range.start; });
}

}  // namespace corr::symbols
