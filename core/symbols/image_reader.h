// Answers questions about one image from the files that were found for it. Each table is read on first use.
// Different readers share nothing that changes, so they may work on different threads.
#pragma once

#include <tsl/robin_map.h>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/hash.h"
#include "core/model/binaries.h"
#include "core/model/symbol.h"
#include "core/symbols/call_frames.h"
#include "core/symbols/debug_info.h"
#include "core/symbols/debug_sections.h"
#include "core/symbols/found_image.h"
#include "core/symbols/symbolizer.h"
#include "core/symbols/unwinder.h"

namespace corr::symbols {

class ImageReader {
 public:
  ImageReader(FoundImage found, unsigned jobs);

  const FoundImage& found() const { return found_; }

  // Reads the tables that `detail` needs before they are needed.
  void prepare(SymbolDetail detail);

  std::vector<Symbol> symbols_at(std::span<const FileOffset> offsets, SymbolDetail detail, unsigned jobs);

  // The function around the offset, or a stretch from it where the function's bounds are unknown.
  std::vector<Instruction> instructions_around(FileOffset offset);
  // The one of those that holds the offset, without its frames.
  std::optional<Instruction> instruction_holding(FileOffset offset);
  std::optional<Instruction> instruction_at(FileOffset offset) const;

  std::optional<FunctionCode> code_around(FileOffset offset);
  std::optional<FunctionData> data_around(FileOffset offset, DataSearch search, unsigned jobs);
  std::vector<CodeSection> code_sections() const;
  FrameAdvice frame_advice(FileOffset offset);

  // Both know only what asking for lines has opened.
  bool has_debug_info() const { return debug_info_ != nullptr; }
  std::optional<bool> was_compiled_from(const std::string& file, std::string_view text) const;

  // What has gone wrong with the files so far.
  std::vector<Problem> problems() const;

  // Whether the files are still as they were found. Once they are not, no answer may be used.
  bool is_unchanged();

 private:
  std::optional<LinkAddress> address_of(FileOffset offset) const;
  Bytes code_of(AddressRange range) const;
  const FunctionSymbol* function_at(LinkAddress address);
  void demangle_names(std::span<const FunctionSymbol* const> functions, unsigned jobs);  // Into names_.
  std::vector<Frames> frames_at(std::span<const LinkAddress> addresses, SymbolDetail detail, unsigned jobs);
  SymbolTable read_functions();
  SymbolTable read_stubs();
  std::unique_ptr<DebugInfo> open_debug_info() const;
  std::optional<AddressRange> bounds_at(LinkAddress address);
  AddressRange listing_bounds(LinkAddress address);
  DebugInfo* debug_info();
  DebugInfo* line_tables();
  const std::vector<CallFrames>& call_frames();

  FoundImage found_;
  unsigned jobs_;
  const ObjectFile* layout_ = nullptr;  // Whose segments place an offset.
  LinkAddress base_{};
  Object mini_debug_info_;
  std::set<Problem> problems_;
  std::optional<Problem> change_;
  bool has_tried_debug_info_ = false;

  std::shared_ptr<const SymbolTable> functions_;
  std::optional<SymbolTable> stubs_;
  std::unordered_map<const FunctionSymbol*, std::string> names_;
  std::unique_ptr<DebugInfo> debug_info_;
  std::optional<std::unique_ptr<DebugInfo>> line_tables_;  // Absent until tried.
  std::optional<std::map<std::uint64_t, std::uint64_t>> offset_table_;
  DebugSection debug_frame_;
  std::optional<std::vector<CallFrames>> call_frames_;
  tsl::robin_map<FileOffset, std::unique_ptr<FrameRules>, MixingHash> rules_;
};

}  // namespace corr::symbols
