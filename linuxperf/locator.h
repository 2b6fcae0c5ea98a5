// Turns the pids, tids and addresses of samples into the model's ids, remembering each answer for as long as
// it holds. This is the hot path of a read.
#pragma once

#include <tsl/robin_map.h>

#include <array>

#include "linuxperf/process_history.h"

namespace corr::linuxperf {

class Locator {
 public:
  struct Task {
    ThreadId thread = ThreadId::none;
    ProcessId process = ProcessId::none;
  };

  Locator(ProcessHistory& history, Recording& recording) : history_(history), recording_(recording) {
    start_read(0, true);
  }

  // Call before each read. Without `keeps_addresses`, the first location met stands for an instruction in
  // every process.
  void start_read(std::uint64_t samples, bool keeps_addresses);

  // Call now and then during a read: remembers more addresses once there are many locations.
  void grow_with_locations();

  Task task_of(std::uint32_t pid, std::uint32_t tid, Moment moment) {
    RecentTask& recent = recent_tasks_[tid % recent_tasks_.size()];
    if (recent.tid != tid || recent.pid != pid || !recent.task.holds_at(moment)) {
      recent = {pid, tid, look_up_task(pid, tid, moment)};
    }
    return recent.task.value;
  }

  // Starts to load what `locate` will look at.
  void prefetch(ProcessId process, CpuMode mode, RuntimeAddress address) {
    __builtin_prefetch(&recent_location(space_of(process, mode), address));
  }

  LocationId locate(ProcessId process, CpuMode mode, RuntimeAddress address, Moment moment) {
    process = space_of(process, mode);
    RecentLocation& recent = recent_location(process, address);
    if (recent.address != address || recent.process != process || moment < recent.from ||
        moment >= recent.until) {
      recent = look_up_location(process, address, moment);
    }
    return recent.location;
  }

  struct Place {
    ThreadId thread = ThreadId::none;
    LocationId location = LocationId::none;
  };

  // Absent unless it is the same at every moment from `first` to `last`.
  std::optional<Place> place_throughout(std::uint32_t pid, std::uint32_t tid, CpuMode mode,
                                        RuntimeAddress address, Moment first, Moment last);

  // Without interning it.
  Location peek(ProcessId process, RuntimeAddress address, Moment moment) const;

 private:
  struct RecentTask {
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    Lasting<Task> task{.until = 0};
  };

  struct alignas(32) RecentLocation {
    RuntimeAddress address{};
    Moment from = 0;
    Moment until = 0;
    ProcessId process{};
    LocationId location{};
  };

  struct LocationHash {
    std::size_t operator()(const Location& location) const {
      return mix(value_of(location.address) * 3 + value_of(location.offset), value_of(location.image));
    }
  };

  static ProcessId space_of(ProcessId process, CpuMode mode) {
    if (mode == CpuMode::user || mode == CpuMode::unknown) return process;
    switch (mode) {
      case CpuMode::kernel: return ProcessId::kernel;
      case CpuMode::hypervisor: return ProcessId::hypervisor;
      case CpuMode::guest_kernel: return ProcessId::guest_kernel;
      case CpuMode::guest_user: return ProcessId::guest_user;
      default: return ProcessId::none;
    }
  }

  RecentLocation& recent_location(ProcessId process, RuntimeAddress address) {
    const std::uint64_t hash = (value_of(address) + value_of(process) * 0x10001ULL) * 0x9e3779b97f4a7c15;
    return recent_locations_[hash >> recent_location_shift_];
  }

  const Mapping* outside_host(ProcessId space);
  Lasting<Task> look_up_task(std::uint32_t pid, std::uint32_t tid, Moment moment);
  RecentLocation look_up_location(ProcessId process, RuntimeAddress address, Moment moment);

  ProcessHistory& history_;
  Recording& recording_;
  std::array<RecentTask, 256> recent_tasks_;
  std::vector<RecentLocation> recent_locations_;
  unsigned recent_location_shift_ = 0;
  std::array<Mapping, 3> outside_host_;  // From ProcessId::hypervisor on.
  bool may_grow_ = false;
  bool keeps_addresses_ = true;
  tsl::robin_map<Location, LocationId, LocationHash> location_ids_;
};

}  // namespace corr::linuxperf
