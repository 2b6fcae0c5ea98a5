#include "linuxperf/pt/decoder/context.h"

namespace corr::linuxperf::pt {

void Context::begin(const Segment& segment, std::optional<std::uint64_t> tsc) {
  reference_ = segment.reference;
  chunk_tid_ = segment.tid;
  time_ = no_time;
  if (tsc) set_tsc(*tsc);
  refresh(0);
}

void Context::refresh(std::uint64_t ip) {
  const CpuSwitch* change = last_switch(ip);
  task_ = change != nullptr ? sideband_.task_at(change->pid, change->tid, time_)
                            : sideband_.task_at(unset, chunk_tid_, time_);
  thread_.reset();
  ++generation_;
}

const CpuSwitch* Context::last_switch(std::uint64_t ip) {
  const std::vector<CpuSwitch>& switches = stream_.switches;
  next_switch_ = no_time;
  if (switches.empty()) return nullptr;
  if (time_ == no_time) {
    const auto first = std::ranges::find_if(switches, &CpuSwitch::is_trace_start);
    return first != switches.end() ? &*first : nullptr;
  }
  auto next = std::ranges::upper_bound(switches, time_, {}, &CpuSwitch::time);
  if (next == switches.begin()) ++next;  // The record of the start may be stamped after the first packet.
  if (next != switches.end()) next_switch_ = next->time;

  // User code cannot be the idle thread's or nobody's, so the clock has lagged behind the next switch.
  const auto current = std::prev(next);
  const bool is_nobody = current->tid == unset;
  if ((is_nobody || current->tid == 0) && !is_kernel_address(ip) && next != switches.end()) return &*next;
  return is_nobody && current != switches.begin() ? &*std::prev(current) : &*current;
}

Context::Page Context::look_up(std::uint64_t address) {
  const ProcessId process = task_.process;
  const Mapping* mapping = sideband_.mapping_of(address, task_);
  if (task_.process != process) thread_.reset();
  if (mapping == nullptr) return {address, address, generation_, 1};
  const std::uint64_t page_start = address / page_size * page_size;
  const std::uint64_t start = std::max(page_start, value_of(mapping->start));
  const std::uint64_t size = std::min(page_size - (start - page_start), value_of(mapping->end) - start);
  return {start, value_of(mapping->locate(RuntimeAddress{start}).offset), generation_,
          static_cast<std::uint32_t>(size), mapping->image};
}

}  // namespace corr::linuxperf::pt
