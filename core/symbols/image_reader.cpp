#include "core/symbols/image_reader.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/symbols/debug_map.h"
#include "core/symbols/demangle.h"
#include "core/symbols/disassembler.h"
#include "core/symbols/go_lines.h"
#include "core/symbols/jit_dump.h"
#include "core/symbols/linked_data.h"
#include "core/symbols/mini_debug_info.h"
#include "core/symbols/shared_code.h"

namespace corr::symbols {
namespace {

constexpr std::uint64_t max_listing_size = std::uint64_t{1} << 20;
constexpr std::uint64_t unbounded_listing_size = 128;
constexpr std::uint64_t max_instruction_size = 16;
constexpr std::size_t names_worth_a_thread = 500;

// The short way skims every line table, and a MiB of them takes about as long as reading one unit.
bool is_worth_skimming(const Object& dwarf, std::size_t addresses) {
  const Section* tables = dwarf ? dwarf->section(".debug_line") : nullptr;
  return tables == nullptr || addresses > tables->bytes.size() >> 20;
}

}  // namespace

ImageReader::ImageReader(FoundImage found, unsigned jobs)
    : found_(std::move(found)),
      jobs_(jobs),
      layout_((found_.code ? found_.code : found_.symbols).get()),
      functions_(found_.names) {
  base_ = found_.origin.value_or(layout_ == nullptr ? LinkAddress{} : layout_->base);
}

void ImageReader::prepare(SymbolDetail detail) {
  if (!functions_) functions_ = std::make_shared<SymbolTable>(read_functions());
  if (detail == SymbolDetail::positions) line_tables();
  if (detail == SymbolDetail::lines) debug_info();
}

std::vector<Symbol> ImageReader::symbols_at(std::span<const FileOffset> offsets, SymbolDetail detail,
                                            unsigned jobs) {
  std::vector<Symbol> symbols(offsets.size());
  std::vector<LinkAddress> addresses;
  std::vector<Symbol*> placed;
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    const std::optional<LinkAddress> address = address_of(offsets[index]);
    if (!address) continue;
    addresses.push_back(*address);
    placed.push_back(&symbols[index]);
  }
  std::vector<Frames> frames = frames_at(addresses, detail, jobs);
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    Symbol& symbol = *placed[index];
    symbol = {std::move(frames[index]), addresses[index] - base_};
    if (const auto bounds = bounds_at(addresses[index]))
      symbol.function_offset = addresses[index] - bounds->start;
  }
  return symbols;
}

std::vector<Instruction> ImageReader::instructions_around(FileOffset offset) {
  const std::optional<LinkAddress> address = address_of(offset);
  const Object& holder = found_.core ? found_.core : found_.code;
  if (!address || !holder) return {};
  const AddressRange bounds = listing_bounds(*address);
  auto instructions = decode_instructions(holder->architecture, code_of(bounds), bounds.start - base_);
  std::vector<LinkAddress> addresses;
  addresses.reserve(instructions.size());
  for (const Instruction& instruction : instructions) addresses.push_back(base_ + instruction.image_offset);
  std::vector<Frames> frames = frames_at(addresses, SymbolDetail::lines, 1);
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    Instruction& instruction = instructions[index];
    instruction.frames = std::move(frames[index]);
    if (!instruction.target || bounds.contains(base_ + *instruction.target)) continue;
    if (found_.jit_dump) continue;  // Its neighbours in the file were not its neighbours in memory.
    const LinkAddress target = base_ + *instruction.target;
    const Frames callee = frames_at({&target, 1}, SymbolDetail::functions, 1).front();
    if (!callee.empty()) instruction.target_name = callee.back().function;
  }
  return instructions;
}

std::optional<Instruction> ImageReader::instruction_holding(FileOffset offset) {
  const std::optional<LinkAddress> address = address_of(offset);
  const Object& holder = found_.core ? found_.core : found_.code;
  if (!address || !holder) return std::nullopt;
  const AddressRange bounds = listing_bounds(*address);
  return decode_instruction_holding(holder->architecture, code_of(bounds), bounds.start - base_,
                                    *address - bounds.start);
}

std::optional<Instruction> ImageReader::instruction_at(FileOffset offset) const {
  const std::optional<LinkAddress> address = address_of(offset);
  const Object& holder = found_.core ? found_.core : found_.code;
  if (!address || !holder) return std::nullopt;
  auto decoded =
      decode_instructions(holder->architecture, code_of({*address, max_instruction_size}), *address - base_);
  return decoded.empty() ? std::nullopt : std::optional(std::move(decoded.front()));
}

std::optional<FunctionCode> ImageReader::code_around(FileOffset offset) {
  const std::optional<LinkAddress> address = address_of(offset);
  const Object& holder = found_.core ? found_.core : found_.code;
  if (!address || !holder) return std::nullopt;
  const AddressRange bounds = listing_bounds(*address);
  // A stretch from the address alone says nothing of what ran before it.
  if (bounds.start == *address && bounds.size == unbounded_listing_size) return std::nullopt;
  return FunctionCode{holder->architecture, FileOffset{value_of(offset) - (*address - bounds.start)},
                      code_of(bounds)};
}

std::optional<FunctionData> ImageReader::data_around(FileOffset offset, DataSearch search, unsigned jobs) {
  const std::optional<FunctionCode> code = code_around(offset);
  if (!code || !found_.code || debug_info() == nullptr ||
      (code->architecture != Architecture::x86_64 && code->architecture != Architecture::arm64))
    return std::nullopt;
  const LinkAddress start = *address_of(offset) + (value_of(code->start) - value_of(offset));
  // Functions that the linker folded into one may work on different types.
  const FunctionSymbol* function = function_at(start);
  if (function != nullptr && !found_.origin && !functions_->aliases_of(*function).empty() &&
      name_of_shared_code(*function, functions_->aliases_of(*function), found_.is_system) !=
          demangle(function->name))
    return std::nullopt;
  std::optional<FunctionData> data = debug_info()->data_around(start, search, jobs);
  if (!data) return std::nullopt;
  data->code = *code;
  data->code_address = value_of(start);
  data->has_fixed_addresses = has_fixed_addresses(*found_.code);
  // A module's references to data are filled in only when it is loaded.
  if (found_.code->is_relocatable) data->static_at = [](std::uint64_t) { return std::nullopt; };
  data->address_in_slot = [this](std::uint64_t slot) {
    if (!offset_table_) offset_table_ = read_offset_table(*found_.code);
    const auto found = offset_table_->find(slot);
    return found == offset_table_->end() ? std::nullopt : std::optional(found->second);
  };
  return data;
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

std::vector<Problem> ImageReader::problems() const {
  if (change_) return {*change_};
  std::vector<Problem> all(problems_.begin(), problems_.end());
  if (debug_info_ && debug_info_->problem()) all.push_back(*debug_info_->problem());
  if (has_tried_debug_info_ && found_.debug_problem) all.push_back(*found_.debug_problem);
  return all;
}

bool ImageReader::is_unchanged() {
  for (const Object& object :
       {found_.code, found_.symbols, found_.dwarf, found_.core, found_.debug_places.supplement}) {
    if (!change_ && object && object->has_changed()) change_ = change_of(object->path, Lack::names);
  }
  return !change_;
}

std::optional<LinkAddress> ImageReader::address_of(FileOffset offset) const {
  if (change_) return std::nullopt;
  if (found_.has_link_addresses) return LinkAddress{value_of(offset)};
  if (found_.origin) return *found_.origin + value_of(offset);
  return layout_ == nullptr ? std::nullopt : layout_->address_of(offset);
}

Bytes ImageReader::code_of(AddressRange range) const {
  if (found_.core) return found_.core->bytes_of({found_.core_origin + (range.start - base_), range.size});
  return found_.code->bytes_of(range);
}

SymbolTable ImageReader::read_functions() {
  std::vector<FunctionSymbol> functions;
  try {
    if (found_.symbols) functions = found_.symbols->functions();
    if (found_.symbols && !found_.symbols->has_symbol_table)
      mini_debug_info_ = open_mini_debug_info(*found_.symbols);
    if (mini_debug_info_) std::ranges::copy(mini_debug_info_->functions(), std::back_inserter(functions));
  } catch (const Malformed& damage) {
    problems_.insert(damage_in(found_.symbols->path, damage.cause(), Lack::names));
  }
  return SymbolTable(std::move(functions));
}

SymbolTable ImageReader::read_stubs() {
  try {
    if (found_.code) return SymbolTable(found_.code->stubs());
  } catch (const Malformed& damage) {
    problems_.insert(damage_in(found_.code->path, damage.cause(), Lack::names));
  }
  return SymbolTable({});
}

const FunctionSymbol* ImageReader::function_at(LinkAddress address) {
  prepare(SymbolDetail::functions);
  if (const FunctionSymbol* function = functions_->find(address)) return function;
  if (!stubs_) stubs_ = read_stubs();
  return stubs_->find(address);
}

void ImageReader::demangle_names(std::span<const FunctionSymbol* const> functions, unsigned jobs) {
  std::vector<std::pair<const FunctionSymbol* const, std::string>*> unnamed;
  for (const FunctionSymbol* function : functions) {
    if (function == nullptr) continue;
    if (const auto [entry, is_new] = names_.try_emplace(function); is_new) unnamed.push_back(&*entry);
  }
  parallel_for(unnamed.size(), unnamed.size() < names_worth_a_thread ? 1 : jobs, [&](std::size_t index) {
    auto& [function, name] = *unnamed[index];
    // The kernel is linked without folding, and has many aliases.
    const bool may_be_folded = !found_.origin && function->binding != Binding::stub;
    name = may_be_folded ? name_of_shared_code(*function, functions_->aliases_of(*function), found_.is_system)
                         : demangle(function->name);
    if (function->binding == Binding::stub && !function->name.starts_with('.'))
      name += layout_->format == ObjectFormat::elf ? "@plt" : "@stub";
  });
}

// The symbol table names the real function whenever it can, so that the detail never changes the name.
std::vector<Frames> ImageReader::frames_at(std::span<const LinkAddress> addresses, SymbolDetail detail,
                                           unsigned jobs) {
  std::vector<const FunctionSymbol*> named(addresses.size());
  const bool has_short_way = detail == SymbolDetail::positions &&
                             is_worth_skimming(found_.dwarf, addresses.size()) && line_tables() != nullptr;
  std::vector<Frames> frames =
      has_short_way ? line_tables()->frames_at(addresses, jobs) : std::vector<Frames>(addresses.size());
  std::vector<LinkAddress> asked;
  std::vector<std::size_t> askers;
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const FunctionSymbol* function = function_at(addresses[index]);
    if (function != nullptr && !function->name.empty()) named[index] = function;
    const bool is_stub = named[index] != nullptr && function->binding == Binding::stub;
    if (is_stub) frames[index].clear();
    const bool is_settled =
        is_stub || (named[index] != nullptr && (detail == SymbolDetail::functions || !frames[index].empty()));
    if (is_settled || debug_info() == nullptr) continue;
    asked.push_back(addresses[index]);
    askers.push_back(index);
  }
  std::vector<Frames> answers = asked.empty() ? std::vector<Frames>() : debug_info()->frames_at(asked, jobs);
  for (std::size_t index = 0; index < answers.size(); ++index) {
    Frames& answer = answers[index];
    if (detail == SymbolDetail::functions && !answer.empty()) answer = {{answer.back().function}};
    frames[askers[index]] = std::move(answer);
  }
  demangle_names(named, jobs);
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    if (named[index] == nullptr) continue;
    if (frames[index].empty()) frames[index].emplace_back();
    frames[index].back().function = names_.at(named[index]);
  }
  return frames;
}

std::optional<AddressRange> ImageReader::bounds_at(LinkAddress address) {
  if (const FunctionSymbol* function = function_at(address)) return function->range;
  std::optional<AddressRange> bounds =
      debug_info() == nullptr ? std::nullopt : debug_info()->function_around(address);
  for (std::size_t table = 0; !bounds && table < call_frames().size(); ++table) {
    bounds = call_frames()[table].function_around(address);
  }
  return bounds;
}

AddressRange ImageReader::listing_bounds(LinkAddress address) {
  const std::optional<AddressRange> bounds = bounds_at(address);
  return bounds && bounds->size <= max_listing_size ? *bounds : AddressRange{address, unbounded_listing_size};
}

std::unique_ptr<DebugInfo> ImageReader::open_debug_info() const {
  if (found_.jit_dump) return open_jit_lines(found_.jit_dump, found_.jit_dump_shift);
  if (found_.dwarf) return open_dwarf(found_.dwarf, found_.debug_places, jobs_);
  if (!found_.code) return nullptr;
  std::unique_ptr<DebugInfo> go = open_go_lines(found_.code);
  return go ? std::move(go) : open_debug_map(found_.code, found_.debug_places);
}

DebugInfo* ImageReader::debug_info() {
  if (std::exchange(has_tried_debug_info_, true)) return debug_info_.get();
  try {
    debug_info_ = open_debug_info();
  } catch (const Malformed& damage) {
    problems_.insert(
        damage_in((found_.dwarf ? found_.dwarf : found_.code)->path, damage.cause(), Lack::lines));
  }
  return debug_info_.get();
}

DebugInfo* ImageReader::line_tables() {
  if (!line_tables_) line_tables_ = found_.dwarf ? open_line_tables(found_.dwarf, jobs_) : nullptr;
  return line_tables_->get();
}

std::optional<bool> ImageReader::was_compiled_from(const std::string& file, std::string_view text) const {
  const std::optional<bool> answer = debug_info_ ? debug_info_->was_compiled_from(file, text) : std::nullopt;
  return answer || !line_tables_ || !*line_tables_ ? answer : (*line_tables_)->was_compiled_from(file, text);
}

const std::vector<CallFrames>& ImageReader::call_frames() {
  if (call_frames_) return *call_frames_;
  call_frames_.emplace();
  const Object& holder = found_.dwarf ? found_.dwarf : found_.code;
  if (!holder || holder->is_relocatable ||
      (holder->architecture != Architecture::x86_64 && holder->architecture != Architecture::arm64)) {
    return *call_frames_;
  }
  if (const Section* table = found_.code ? found_.code->section(".eh_frame") : nullptr)
    call_frames_->emplace_back(*table);
  try {
    debug_frame_ = read_debug_section(*holder, "frame");
    call_frames_->emplace_back(Section{".debug_frame", {}, debug_frame_.bytes});
  } catch (const Malformed& damage) {
    problems_.insert(damage_in(holder->path, damage.cause(), Lack::callers));
  }
  if (std::ranges::any_of(*call_frames_, &CallFrames::is_damaged))
    problems_.insert(damage_in(holder->path, "its unwind tables cannot all be read", Lack::callers));
  return *call_frames_;
}

}  // namespace corr::symbols
