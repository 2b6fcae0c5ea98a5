#include "linuxperf/pt/decoder/sideband.h"

namespace corr::linuxperf::pt {

Task Sideband::task_at(std::uint32_t pid, std::uint32_t tid, Nanoseconds time) const {
  const Moment moment = is_timed_ && time != no_time ? time : end_of_time - 1;
  if (pid == unset) pid = history_.pid_of(tid, moment);
  if (pid == unset) pid = tid;  // With no record of the thread, take it for a main one.
  return {pid, tid, history_.process_at(pid, moment).value, moment};
}

const Mapping* Sideband::current_or_next(ProcessId process, std::uint64_t address, Moment moment) const {
  const Mapping* current = history_.mapping_at(process, RuntimeAddress{address}, moment).value;
  return current != nullptr ? current : history_.next_mapping_at(process, RuntimeAddress{address}, moment);
}

const Mapping* Sideband::mapping_of(std::uint64_t address, Task& task) const {
  if (is_kernel_address(address)) return current_or_next(ProcessId::kernel, address, task.moment);
  if (const Mapping* mapping = current_or_next(task.process, address, task.moment)) return mapping;

  if (const Moment exec = history_.process_at(task.pid, task.moment).until; exec != end_of_time) {
    const Task later = task_at(task.pid, task.tid, exec);
    if (const Mapping* mapping = current_or_next(later.process, address, later.moment)) {
      task = later;
      return mapping;
    }
  }
  const bool may_be_32_bit_kernel = address >> 30 == 3 && recording_.facts.architecture == Architecture::x86;
  return may_be_32_bit_kernel ? current_or_next(ProcessId::kernel, address, task.moment) : nullptr;
}

}  // namespace corr::linuxperf::pt
