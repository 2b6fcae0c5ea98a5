#include "linuxperf/locator.h"

#include <algorithm>

namespace corr::linuxperf {
namespace {

Location location_in(const Mapping* mapping, RuntimeAddress address) {
  return mapping != nullptr ? mapping->locate(address) : Location{address, FileOffset{value_of(address)}};
}

}  // namespace

Location Locator::peek(ProcessId process, RuntimeAddress address, Moment moment) const {
  return location_in(history_.mapping_at(process, address, moment).value, address);
}

Lasting<Locator::Task> Locator::look_up_task(std::uint32_t pid, std::uint32_t tid, Moment moment) {
  const Lasting<ThreadId> thread = history_.thread_at(pid, tid, moment, recording_.threads);
  const Lasting<ProcessId> process = history_.process_at(pid, moment);
  return {{thread.value, process.value},
          std::max(thread.from, process.from),
          std::min(thread.until, process.until)};
}

Locator::RecentLocation Locator::look_up_location(ProcessId process, RuntimeAddress address, Moment moment) {
  const Lasting<const Mapping*> mapping = history_.mapping_at(process, address, moment);
  const Location location = location_in(mapping.value, address);
  const auto [entry, is_new] = location_ids_.try_emplace(location);
  if (is_new) entry.value() = recording_.locations.add(location);
  return {address, mapping.from, mapping.until, process, entry->second};
}

}  // namespace corr::linuxperf
