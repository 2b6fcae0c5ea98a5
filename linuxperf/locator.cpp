#include "linuxperf/locator.h"

#include <algorithm>
#include <bit>

namespace corr::linuxperf {
namespace {

Location location_in(const Mapping* mapping, RuntimeAddress address) {
  return mapping != nullptr ? mapping->locate(address) : Location{address, FileOffset{value_of(address)}};
}

}  // namespace

void Locator::start_read(std::uint64_t samples, bool keeps_addresses) {
  const unsigned bits = std::clamp<unsigned>(std::bit_width(samples), 8, 14);
  recent_locations_.assign(std::size_t{1} << bits, {});
  recent_location_shift_ = 64 - bits;
  may_grow_ = samples > 1'000'000;  // With fewer, clearing a larger table costs more than it saves.
  keeps_addresses_ = keeps_addresses;
}

void Locator::grow_with_locations() {
  if (!may_grow_ || location_ids_.size() <= recent_locations_.size()) return;
  may_grow_ = false;
  recent_locations_.assign(recent_locations_.size() * 8, {});
  recent_location_shift_ -= 3;
}

std::optional<Locator::Place> Locator::place_throughout(std::uint32_t pid, std::uint32_t tid, CpuMode mode,
                                                        RuntimeAddress address, Moment first, Moment last) {
  const Lasting<Task> task = look_up_task(pid, tid, first);
  if (!task.holds_at(last)) return std::nullopt;
  const RecentLocation found = look_up_location(space_of(task.value.process, mode), address, first);
  if (last >= found.until) return std::nullopt;
  return Place{task.value.thread, found.location};
}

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

// One image for all the addresses of a hypervisor or a guest, so that a report says whose they are.
const Mapping* Locator::outside_host(ProcessId space) {
  constexpr std::array names{"[hypervisor]", "[guest kernel]", "[guest]"};
  const std::size_t index = value_of(space) - value_of(ProcessId::hypervisor);
  Mapping& mapping = outside_host_[index];
  if (mapping.image == ImageId::none)
    mapping.image = recording_.images.add({.path = names[index], .kind = ImageKind::anonymous});
  return &mapping;
}

Locator::RecentLocation Locator::look_up_location(ProcessId process, RuntimeAddress address, Moment moment) {
  const bool is_outside = process >= ProcessId::hypervisor && process != ProcessId::none;
  const Lasting<const Mapping*> mapping = is_outside ? Lasting<const Mapping*>{outside_host(process)}
                                                     : history_.mapping_at(process, address, moment);
  const Location location = location_in(mapping.value, address);
  const auto [entry, is_new] =
      location_ids_.try_emplace(keeps_addresses_ ? location : Location{{}, location.offset, location.image});
  if (is_new) entry.value() = recording_.locations.add(location);
  return {address, mapping.from, mapping.until, process, entry->second};
}

}  // namespace corr::linuxperf
