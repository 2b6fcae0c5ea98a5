// The DWARF of one file, cut into units that LLVM reads one at a time. Includes LLVM, so keep it out of other
// headers.
//
// LLVM trusts lengths and offsets in ways that damaged files turn into crashes and endless loops. So it is
// never handed a whole file: corr finds the units, steps from entry to entry and follows references, with
// checks.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/symbols/debug_sections.h"

namespace corr::symbols {

struct DwarfSections {
  Bytes info, abbreviations, lines, ranges, range_lists, string_offsets, addresses, strings, line_strings;
  std::uint64_t locations_start = 0;  // Of a packaged unit's location lists, in their section.
};

class DwarfFile;

// One unit's header and root entry. Its const members may be called from several threads.
class UnitReader {
 public:
  // Throws Malformed.
  UnitReader(const DwarfFile& file, std::uint64_t offset);
  UnitReader(const UnitReader&) = delete;
  UnitReader& operator=(const UnitReader&) = delete;

  const DwarfFile& file() const { return file_; }
  llvm::DWARFUnit& native() const { return *unit_; }
  llvm::DWARFDie root() const { return unit_->getUnitDIE(); }

  // Both take an offset within the unit, and throw Malformed. The first moves it past the entry, and returns
  // the entry's layout: null for the mark that ends a list of children.
  const llvm::DWARFAbbreviationDeclaration* skip_entry(std::uint64_t& offset) const;
  llvm::DWARFDebugInfoEntry entry_at(std::uint64_t offset) const;

  // Null if it is absent, or lies in a supplementary file that was not found.
  const char* text_of(const std::optional<llvm::DWARFFormValue>& value) const;
  // Throws Malformed.
  std::vector<AddressRange> ranges_of(const llvm::DWARFDie& entry) const;
  // The unit is null where the reference leads into a type unit, or a supplementary file that was not found.
  // Throws Malformed.
  std::pair<const UnitReader*, std::uint64_t> target_of(const llvm::DWARFFormValue& reference) const;
  // Of a function or an inlined call: its linker name, else its plain one, else null. Throws Malformed.
  const char* name_of(const llvm::DWARFDebugInfoEntry& function) const;

  // A split unit takes its addresses from the skeleton, which must outlive it.
  void attach_to(const UnitReader& skeleton);

 private:
  const DwarfFile& file_;
  std::atomic<bool> is_damaged_ = false;
  std::unique_ptr<llvm::DWARFContext> context_;
  llvm::DataExtractor bytes_;
  const llvm::DWARFAbbreviationDeclarationSet* layouts_ = nullptr;
  llvm::DWARFUnit* unit_ = nullptr;
};

// Thread-safe.
class DwarfFile {
 public:
  // Inflates only the sections that lines and inline chains need. Throws Malformed.
  static std::shared_ptr<DwarfFile> open(Object object, unsigned jobs,
                                         std::shared_ptr<const DwarfFile> supplement = {});

  // `storage` keeps the sections alive.
  DwarfFile(Object source, const DwarfSections& parts, bool holds_split_units,
            std::shared_ptr<const void> storage)
      : object(std::move(source)),
        sections(parts),
        is_split(holds_split_units),
        storage_(std::move(storage)) {}

  const Object object;
  const DwarfSections sections;
  const bool is_split;

  // The file that `dwz -m` moved shared entries and strings to; may be null.
  const DwarfFile* supplement() const { return supplement_.get(); }

  // LLVM's view of this file with only that unit in it, or none. It must not outlive the file.
  std::unique_ptr<llvm::DWARFContext> context_for(Bytes unit,
                                                  const std::function<void(llvm::Error)>& on_damage) const;

  // Throws Malformed.
  Bytes unit_bytes(std::uint64_t offset) const;
  // As far as the section is intact, which is_whole() tells.
  const std::vector<std::uint64_t>& unit_offsets() const;
  bool is_whole() const;

  // The unit that a reference leads into, kept open, and the offset within it. Throws Malformed.
  std::pair<const UnitReader*, std::uint64_t> follow(std::uint64_t offset) const;

 private:
  std::shared_ptr<const void> storage_;
  std::shared_ptr<const DwarfFile> supplement_;
  mutable std::once_flag is_listed_;
  mutable std::vector<std::uint64_t> unit_offsets_;
  mutable bool is_whole_ = true;
  mutable std::mutex mutex_;
  mutable std::map<std::uint64_t, UnitReader> referred_units_;
};

}  // namespace corr::symbols
