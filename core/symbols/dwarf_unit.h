// Lines and inline chains within one compilation unit. Includes LLVM, so keep it out of other headers.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>

#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/symbols/split_dwarf.h"

namespace corr::symbols {

// The names that a file's units share, each worked out once. Thread-safe; the results never move.
class DwarfNames {
 public:
  const std::string& function_name(const char* mangled);
  const std::string& file_name(const llvm::DWARFDebugLine::LineTable& table, std::uint64_t index,
                               std::string_view folder);

  // As DebugInfo::was_compiled_from.
  std::optional<bool> was_compiled_from(const std::string& file, std::string_view text);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::string> demangled_;
  std::unordered_map<std::string, std::string> tidy_paths_;
  std::unordered_multimap<std::string, llvm::MD5::MD5Result> checksums_;
};

// LLVM's own query maps every inlined call of a unit, and builds each path and name anew for each address.
// This looks only into the functions that are asked about. Different units may work on different threads.
class DwarfUnit {
 public:
  DwarfUnit(const DwarfFile& file, std::uint64_t offset, SplitDwarf& split, DwarfNames& names, unsigned jobs);

  Frames frames_at(LinkAddress address);
  std::optional<AddressRange> function_around(LinkAddress address) const;

  // Damage can come to light with any question, and discredits the earlier answers too.
  std::optional<Problem> problem() const;
  bool is_sound() const { return !damage_ && !(half_.unit && half_.file->object->has_changed()); }

 private:
  struct Stretch {
    AddressRange range;
    std::size_t scope = 0;
  };

  // A function, or one inlined call. Those inside it follow it in scopes_.
  struct Scope {
    std::uint64_t offset = 0;
    std::size_t end = 0;
    bool is_inlined = false;
  };

  struct OpenScope {
    const std::string* name = nullptr;
    const std::string* call_file = nullptr;
    std::uint32_t call_line = 0;
    std::vector<Stretch> inlined;
  };

  const UnitReader& entries() const { return half_.unit ? *half_.unit : *unit_; }
  void read_scopes();
  void add_stretches(std::size_t scope, std::vector<Stretch>& stretches) const;
  const OpenScope& open(std::size_t index);
  const std::string& file_name(std::uint64_t index);
  static const Stretch* stretch_at(const std::vector<Stretch>& stretches, LinkAddress address);
  static void sort(std::vector<Stretch>& stretches);

  DwarfNames& names_;
  std::optional<UnitReader> unit_;
  SplitHalf half_;
  std::optional<Problem> damage_;
  std::string folder_;

  llvm::DWARFDebugLine::LineTable lines_;
  std::unordered_map<std::uint64_t, const std::string*> files_;
  std::vector<Scope> scopes_;
  std::unordered_map<std::size_t, OpenScope> open_scopes_;
  std::vector<Stretch> functions_;
};

}  // namespace corr::symbols
