#include "symbols/image_reader.h"

#include "base/error.h"
#include "symbols/demangle.h"
#include "symbols/disassembler.h"

namespace corr::symbols {
namespace {

constexpr std::uint64_t max_listing_size = std::uint64_t{1} << 20;
constexpr std::uint64_t unbounded_listing_size = 128;
constexpr std::uint64_t max_instruction_size = 16;

}  // namespace

ImageReader::ImageReader(FoundImage found)
    : found_(std::move(found)),
      layout_((found_.code ? found_.code : found_.symbols).get()),
      functions_(found_.names) {
  base_ = found_.origin.value_or(layout_ == nullptr ? LinkAddress{} : layout_->base);
}

Symbol ImageReader::symbol_at(FileOffset offset, SymbolDetail detail) {
  const std::optional<LinkAddress> address = address_of(offset);
  if (!address) return {};
  Symbol symbol{frames_at(*address, detail), *address - base_};
  if (symbol.frames.empty() || symbol.frames.back().function.empty()) return symbol;
  if (const auto bounds = bounds_at(*address)) symbol.function_offset = *address - bounds->start;
  return symbol;
}

std::vector<Instruction> ImageReader::instructions_around(FileOffset offset) {
  const std::optional<LinkAddress> address = address_of(offset);
  const Object& holder = found_.core ? found_.core : found_.code;
  if (!address || !holder) return {};
  std::optional<AddressRange> bounds = bounds_at(*address);
  for (auto table = call_frames().begin(); !bounds && table != call_frames().end(); ++table) {
    bounds = table->function_around(*address);
  }
  if (!bounds || bounds->size > max_listing_size) bounds = {*address, unbounded_listing_size};

  auto instructions = decode_instructions(holder->architecture, code_of(*bounds), bounds->start - base_);
  for (Instruction& instruction : instructions) {
    instruction.frames = frames_at(base_ + instruction.image_offset, SymbolDetail::lines);
    if (!instruction.target || bounds->contains(base_ + *instruction.target)) continue;
    const auto callee = frames_at(base_ + *instruction.target, SymbolDetail::functions);
    if (!callee.empty()) instruction.target_name = callee.back().function;
  }
  return instructions;
}

std::optional<Instruction> ImageReader::instruction_at(FileOffset offset) const {
  const std::optional<LinkAddress> address = address_of(offset);
  const Object& holder = found_.core ? found_.core : found_.code;
  if (!address || !holder) return std::nullopt;
  auto decoded =
      decode_instructions(holder->architecture, code_of({*address, max_instruction_size}), *address - base_);
  return decoded.empty() ? std::nullopt : std::optional(std::move(decoded.front()));
}

std::vector<CodeSection> ImageReader::code_sections() const {
  const Object& holder = found_.core ? found_.core : found_.code;
  // A module's calls have no targets until the kernel has loaded it.
  if (!holder || holder->is_relocatable) return {};
  const std::optional<LinkAddress> origin = found_.core ? found_.core_origin : found_.origin;
  std::vector<CodeSection> sections;
  for (const Segment& segment : holder->segments) {
    if (!segment.is_code) continue;
    const std::uint64_t skipped = origin && *origin > segment.range.start ? *origin - segment.range.start : 0;
    if (skipped >= segment.bytes.size()) continue;
    const auto position = static_cast<std::uint64_t>(segment.bytes.data() - holder->file.data());
    sections.push_back({holder->path, position + skipped, segment.bytes.size() - skipped,
                        origin ? FileOffset{segment.range.start + skipped - *origin} : segment.offset});
  }
  return sections;
}

FrameAdvice ImageReader::frame_advice(FileOffset offset) {
  const auto [entry, is_new] = rules_.try_emplace(offset);
  if (entry->second) return {entry->second.get()};
  const std::optional<LinkAddress> address = address_of(offset);
  if (!address) return {nullptr, FrameAdvice::Code::without_tables};
  for (auto table = call_frames().begin(); is_new && table != call_frames().end(); ++table) {
    auto rules = table->rules_at(*address);
    if (!rules) continue;
    entry.value() = std::make_unique<FrameRules>(std::move(*rules));
    return {entry->second.get()};
  }
  const FunctionSymbol* function = function_at(*address);
  const bool is_stub = function != nullptr && function->binding == Binding::stub;
  return {nullptr, is_stub ? FrameAdvice::Code::stub : FrameAdvice::Code::without_tables};
}

std::string ImageReader::problem() const {
  return problem_.empty() && debug_info_ ? debug_info_->problem() : problem_;
}

std::optional<LinkAddress> ImageReader::address_of(FileOffset offset) const {
  if (found_.origin) return *found_.origin + value_of(offset);
  return layout_ == nullptr ? std::nullopt : layout_->address_of(offset);
}

Bytes ImageReader::code_of(AddressRange range) const {
  if (found_.core) return found_.core->bytes_of({found_.core_origin + (range.start - base_), range.size});
  return found_.code->bytes_of(range);
}

const FunctionSymbol* ImageReader::function_at(LinkAddress address) {
  const auto read = [&](const Object& object, auto table) {
    try {
      if (object) return SymbolTable(((*object).*table)());
    } catch (const Malformed& damage) {
      problem_ = damage.cause();
    }
    return SymbolTable({});
  };
  if (!functions_) functions_ = std::make_shared<SymbolTable>(read(found_.symbols, &ObjectFile::functions));
  if (const FunctionSymbol* function = functions_->find(address)) return function;
  if (!stubs_) stubs_ = read(found_.code, &ObjectFile::stubs);
  return stubs_->find(address);
}

const std::string& ImageReader::name_of_function(const FunctionSymbol& function) {
  const auto [entry, is_new] = names_.try_emplace(&function);
  if (is_new) {
    entry->second = demangle(function.name);
    if (function.binding == Binding::stub && !function.name.starts_with('.')) {
      entry->second += layout_->format == ObjectFormat::elf ? "@plt" : "@stub";
    }
  }
  return entry->second;
}

// The symbol table names the real function whenever it can, so that the detail never changes the name.
std::vector<SourcePosition> ImageReader::frames_at(LinkAddress address, SymbolDetail detail) {
  const FunctionSymbol* function = function_at(address);
  const bool is_named = function != nullptr && !function->name.empty();
  const bool wants_dwarf =
      is_named ? detail == SymbolDetail::lines && function->binding != Binding::stub : true;
  std::vector<SourcePosition> frames;
  if (wants_dwarf && debug_info() != nullptr) frames = debug_info()->frames_at(address);
  if (is_named) {
    if (frames.empty()) frames.emplace_back();
    frames.back().function = name_of_function(*function);
  } else if (detail == SymbolDetail::functions && !frames.empty()) {
    frames = {{frames.back().function}};
  }
  return frames;
}

std::optional<AddressRange> ImageReader::bounds_at(LinkAddress address) {
  if (const FunctionSymbol* function = function_at(address)) return function->range;
  return debug_info() == nullptr ? std::nullopt : debug_info()->function_around(address);
}

DebugInfo* ImageReader::debug_info() {
  if (!debug_info_ && found_.dwarf) debug_info_ = DebugInfo::open(found_.dwarf, found_.dwarf_package);
  return debug_info_.get();
}

const std::vector<CallFrames>& ImageReader::call_frames() {
  if (call_frames_) return *call_frames_;
  call_frames_.emplace();
  const auto add = [&](const Object& object, const char* name) {
    if (!object || object->is_relocatable) return;
    const bool is_64_bit =
        object->architecture == Architecture::x86_64 || object->architecture == Architecture::arm64;
    if (const Section* table = object->section(name); table != nullptr && is_64_bit)
      call_frames_->emplace_back(*table);
  };
  add(found_.code, ".eh_frame");
  add(found_.dwarf ? found_.dwarf : found_.code, ".debug_frame");
  return *call_frames_;
}

}  // namespace corr::symbols
