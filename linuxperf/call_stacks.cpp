#include "linuxperf/call_stacks.h"

#include <ranges>

#include <algorithm>
#include <array>

namespace corr::linuxperf {
namespace {

constexpr std::uint64_t first_context_marker = -std::uint64_t{4095};

// Nothing for a marker that is followed by something other than addresses, or might be. After
// PERF_CONTEXT_USER_DEFERRED (-640) comes a cookie, and the user frames are in a later record.
std::optional<CpuMode> mode_of_marker(std::uint64_t marker) {
  switch (static_cast<std::int64_t>(marker)) {
    case -32: return CpuMode::hypervisor;
    case -128: return CpuMode::kernel;
    case -512: return CpuMode::user;
    case -2176: return CpuMode::guest_kernel;
    case -2048:
    case -2560: return CpuMode::guest_user;
    default: return std::nullopt;
  }
}

// A file that perf did not finish names no architecture, but perf asks for all of a machine's registers.
Architecture architecture_of_registers(std::uint64_t mask) {
  constexpr std::uint64_t x86_64_registers = 0xff0fff;
  constexpr std::uint64_t arm64_registers = 0x1ffffffff;
  constexpr std::uint64_t arm64_vector_length = std::uint64_t{1} << 46;
  if (mask == x86_64_registers) return Architecture::x86_64;
  return (mask & ~arm64_vector_length) == arm64_registers ? Architecture::arm64 : Architecture::unknown;
}

// DWARF's number for each of perf's x86 registers; -1 for those that unwinding does not use.
constexpr std::array x86_dwarf_numbers{0,  3,  2,  1,  4, 5, 6,  7,  -1, -1, -1, -1,
                                       -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr unsigned x86_pc_number = 8;
constexpr unsigned arm64_pc_number = 32;

std::optional<StackDump> parse_stack_dump(const SampleTail& tail, const Attr& attr, Architecture architecture,
                                          std::endian order) {
  if (architecture == Architecture::unknown)
    architecture = architecture_of_registers(attr.user_register_mask);
  const bool is_x86 = architecture == Architecture::x86_64;
  if (!tail.has_64_bit_registers || (!is_x86 && architecture != Architecture::arm64)) return std::nullopt;
  StackDump dump{.architecture = architecture, .stack = tail.user_stack};
  ByteCursor values(tail.user_registers, order);
  for (unsigned number = 0; number < 64; ++number) {
    if ((attr.user_register_mask >> number & 1) == 0) continue;
    const std::uint64_t value = values.u64();
    if (number == (is_x86 ? x86_pc_number : arm64_pc_number)) {
      dump.pc = RuntimeAddress{value};
    } else if (!is_x86 && number < dump.registers.size()) {
      dump.registers[number] = value;
    } else if (is_x86 && number < x86_dwarf_numbers.size() && x86_dwarf_numbers[number] >= 0) {
      dump.registers[static_cast<std::size_t>(x86_dwarf_numbers[number])] = value;
    }
  }
  return dump;
}

}  // namespace

StackId CallStacks::callers_of(const SampleDecoder& sample, CpuMode mode, ProcessId process, Moment moment) {
  const SampleTail tail = sample.tail();
  const bool has_lbr_stack =
      (sample.attr().branch_sample_type & branch_type::call_stack) != 0 && !tail.branches.empty();
  callers_.clear();
  add_call_chain(tail.callchain, mode, has_lbr_stack);
  if (has_lbr_stack) {
    // Each entry's source is the call instruction itself.
    for (ByteCursor branches(tail.branches, order_); branches.remaining() > 0; branches.skip(16)) {
      if (const std::uint64_t call = branches.u64()) callers_.push_back({CpuMode::user, call});
    }
  } else if (binaries_ != nullptr && !tail.user_stack.empty() &&
             (callers_.empty() || callers_.back().mode != CpuMode::user)) {
    add_unwound(tail, sample.attr(), mode,
                [&](RuntimeAddress address) { return locator_.peek(process, address, moment); });
  }
  StackId stack = StackId::none;
  for (const auto& caller : std::views::reverse(callers_)) {
    stack = recording_.stacks.push(
        stack, locator_.locate(process, caller.mode, RuntimeAddress{caller.address}, moment));
  }
  return stack;
}

// Each context's first entry is the PC at which it was interrupted; the rest are return addresses.
void CallStacks::add_call_chain(Bytes chain, CpuMode mode, bool stop_at_user_pc) {
  CpuMode context = mode;
  bool is_pc = true;
  for (ByteCursor entries(chain, order_); entries.remaining() > 0;) {
    const std::uint64_t entry = entries.u64();
    if (entry >= first_context_marker) {
      const std::optional<CpuMode> next = mode_of_marker(entry);
      if (!next) {
        recording_.diagnostics.add_once(
            Severity::warning, "stacks_cut_short",
            "call chains lack their outer callers, which are deferred to later records or in a form that "
            "corr does not read; record with plain --call-graph fp",
            ++cut_short_);
        return;
      }
      context = *next;
      is_pc = true;
      continue;
    }
    const bool is_the_sample = is_pc && context == mode;
    // The interrupt for a precise sample can arrive after its thread has entered the kernel.
    const bool is_skid = mode == CpuMode::user && context == CpuMode::kernel;
    if (!is_the_sample && !is_skid && entry != 0) callers_.push_back({context, is_pc ? entry : entry - 1});
    if (stop_at_user_pc && context == CpuMode::user) return;
    is_pc = false;
  }
}

void CallStacks::add_unwound(const SampleTail& tail, const Attr& attr, CpuMode mode,
                             const Binaries::Locator& locate) {
  const std::optional<StackDump> dump = parse_stack_dump(tail, attr, recording_.facts.architecture, order_);
  if (!dump) {
    recording_.diagnostics.add_once(
        Severity::warning, "stacks_not_unwound",
        "samples lack their callers: stack dumps are unwound only for 64-bit processes on x86-64 and arm64",
        ++not_unwound_);
    return;
  }
  if (mode != CpuMode::user) callers_.push_back({CpuMode::user, value_of(dump->pc)});
  for (const RuntimeAddress call : binaries_->unwind(*dump, locate))
    callers_.push_back({CpuMode::user, value_of(call)});
}

}  // namespace corr::linuxperf
