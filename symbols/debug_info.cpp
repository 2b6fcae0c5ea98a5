#include "symbols/debug_info.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugAranges.h>
#include <llvm/Support/MD5.h>

#include <unordered_map>

#include "base/hash.h"
#include "symbols/demangle.h"
#include "symbols/files.h"
#include "symbols/object_formats.h"

namespace corr::symbols {
namespace {

using LineTable = llvm::DWARFDebugLine::LineTable;
using InlineChain = llvm::SmallVector<llvm::DWARFDie, 8>;

// Walks the inline chain itself: LLVM's own query builds every path and name again for each address.
class DwarfInfo final : public DebugInfo {
 public:
  DwarfInfo(Object object, const std::string& package) : object_(std::move(object)) {
    const auto remember = [this](llvm::Error error) { note_problem(llvm::toString(std::move(error))); };
    context_ =
        llvm::DWARFContext::create(object_->native(), llvm::DWARFContext::ProcessDebugRelocations::Process,
                                   nullptr, package, remember, llvm::consumeError);
    if (object_->is_relocatable && object_->section(".text") != nullptr) {
      section_ = static_cast<std::uint64_t>(object_->section(".text") - object_->sections.data());
    }
  }

  std::vector<SourcePosition> frames_at(LinkAddress address) override {
    llvm::DWARFUnit* unit = unit_at(address);
    if (unit == nullptr) return {};
    const LineTable* table = context_->getLineTableForUnit(unit);
    SourcePosition position;
    if (table != nullptr) {
      const std::uint32_t row = table->lookupAddress({value_of(address), section_});
      if (row != table->UnknownRowIndex) {
        position = {{}, file_name(*unit, *table, table->Rows[row].File), table->Rows[row].Line};
      }
    }

    std::vector<SourcePosition> frames;
    for (const llvm::DWARFDie& function : chain_at(*unit, address)) {
      position.function = function_name(function);
      frames.push_back(std::exchange(position, {}));
      if (table == nullptr || function.isSubprogramDIE()) continue;
      if (const auto file = llvm::dwarf::toUnsigned(function.find(llvm::dwarf::DW_AT_call_file))) {
        position.file = file_name(*unit, *table, *file);
        position.line = llvm::dwarf::toUnsigned(function.find(llvm::dwarf::DW_AT_call_line), 0);
      }
    }
    if (frames.empty() && !position.file.empty()) frames.push_back(std::move(position));
    return frames;
  }

  std::optional<AddressRange> function_around(LinkAddress address) override {
    llvm::DWARFUnit* unit = unit_at(address);
    const InlineChain chain = unit == nullptr ? InlineChain() : chain_at(*unit, address);
    if (chain.empty()) return std::nullopt;
    for (const llvm::DWARFAddressRange& part : or_empty(chain.back().getAddressRanges())) {
      const AddressRange range{LinkAddress{part.LowPC}, part.HighPC - part.LowPC};
      if (range.contains(address)) return range;
    }
    return std::nullopt;
  }

  std::optional<bool> was_compiled_from(const std::string& file, std::string_view text) const override {
    const auto checksum = checksums_.find(file);
    if (checksum == checksums_.end()) return std::nullopt;
    return checksum->second == llvm::MD5::hash({as_bytes(text).data(), text.size()});
  }

  const std::string& problem() const override { return problem_; }

 private:
  void note_problem(std::string text) {
    if (problem_.empty()) problem_ = std::move(text);
  }

  llvm::DWARFUnit* unit_at(LinkAddress address) {
    if (!object_->is_relocatable) {
      return context_->getCompileUnitForOffset(context_->getDebugAranges()->findAddress(value_of(address)));
    }
    // Every section of a kernel module starts at 0, so the address alone does not tell the unit.
    for (const auto& unit : context_->compile_units()) {
      const LineTable* table = context_->getLineTableForUnit(unit.get());
      if (table != nullptr && table->lookupAddress({value_of(address), section_}) != table->UnknownRowIndex) {
        return unit.get();
      }
    }
    return nullptr;
  }

  InlineChain chain_at(llvm::DWARFUnit& unit, LinkAddress address) {
    InlineChain chain;
    // For the same reason a module's inlined calls cannot be told apart; its symbol table names the function.
    if (object_->is_relocatable) return chain;
    unit.getInlinedChainForAddress(value_of(address), chain);
    if (chain.empty() && unit.getDWOId() && unit.getNonSkeletonUnitDIE().getDwarfUnit() == &unit) {
      note_problem("a .dwo or .dwp file of this split build is missing");
    }
    return chain;
  }

  const std::string& function_name(const llvm::DWARFDie& function) {
    const auto [entry, is_new] = function_names_.try_emplace(function.getDebugInfoEntry());
    if (is_new) {
      const char* name = function.getSubroutineName(llvm::DINameKind::LinkageName);
      const auto [readable, is_new_name] = demangled_.try_emplace(name);
      if (is_new_name && name != nullptr) readable->second = demangle(name);
      entry->second = &readable->second;
    }
    return *entry->second;
  }

  const std::string& file_name(llvm::DWARFUnit& unit, const LineTable& table, std::uint64_t index) {
    const auto [entry, is_new] = file_names_.try_emplace({unit.getOffset(), index});
    if (!is_new) return *entry->second;
    std::string path;
    const bool is_known = table.getFileNameByIndex(
        index, unit.getCompilationDir(), llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path);
    const auto [tidy, is_new_path] = tidy_paths_.try_emplace(path);
    if (is_new_path) tidy->second = tidy_path(path);
    if (is_known && table.Prologue.ContentTypes.HasMD5) {
      checksums_[tidy->second] = table.Prologue.getFileNameEntry(index).Checksum;
    }
    entry->second = &tidy->second;
    return tidy->second;
  }

  Object object_;
  std::string problem_;
  std::unique_ptr<llvm::DWARFContext> context_;
  std::uint64_t section_ = llvm::object::SectionedAddress::UndefSection;

  std::unordered_map<const llvm::DWARFDebugInfoEntry*, const std::string*> function_names_;
  std::unordered_map<const char*, std::string> demangled_;
  std::unordered_map<std::pair<std::uint64_t, std::uint64_t>, const std::string*, MixingHash> file_names_;
  std::unordered_map<std::string, std::string> tidy_paths_;
  std::unordered_map<std::string, llvm::MD5::MD5Result> checksums_;
};

}  // namespace

std::unique_ptr<DebugInfo> DebugInfo::open(Object object, const std::string& package) {
  return std::make_unique<DwarfInfo>(std::move(object), package);
}

}  // namespace corr::symbols
