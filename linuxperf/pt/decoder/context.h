// Where and when a stream is: its time, the thread that is running, and that thread's mappings.
#pragma once

#include <algorithm>
#include <array>

#include "linuxperf/pt/config.h"
#include "linuxperf/pt/decoder/sideband.h"
#include "linuxperf/pt/decoder/streams.h"

namespace corr::linuxperf::pt {

class Context {
 public:
  Context(const Stream& stream, const TraceConfig& config, Sideband& sideband)
      : stream_(stream), config_(config), sideband_(sideband) {}

  // Forgets the time and the thread, so that a segment decodes the same whatever came before.
  void begin(const Segment& segment, std::optional<std::uint64_t> tsc);

  void set_tsc(std::uint64_t tsc) {
    if (config_.clock) time_ = config_.clock->time_of(tsc, reference_);
  }

  // Asks the sideband again, before going on at `ip`. A thread and its mappings change only in the kernel.
  void refresh(std::uint64_t ip);
  bool has_switches() const { return !stream_.switches.empty(); }
  bool switch_is_due() const { return next_switch_ != no_time && time_ >= next_switch_; }

  const TraceConfig& config() const { return config_; }
  Nanoseconds time() const { return time_; }                // That of the last timing packet, so it lags.
  std::uint64_t generation() const { return generation_; }  // Changes whenever the mappings may have.
  const Task& task() const { return task_; }
  CoreId core() const {
    return static_cast<CoreId>(std::min<std::uint32_t>(stream_.cpu, value_of(CoreId::none)));
  }

  // Not for worker threads.
  ThreadId thread() {
    if (!thread_) thread_ = sideband_.thread_of(task_);
    return *thread_;
  }

  // With no image where nothing is mapped.
  Location locate(std::uint64_t address) {
    Page& page = pages_[address / page_size % pages_.size()];
    if (page.generation != generation_ || address - page.start >= page.size) page = look_up(address);
    return {RuntimeAddress{address}, FileOffset{page.offset + (address - page.start)}, page.image};
  }

  bool in_transaction = false;
  bool is_flowing = false;  // A start has been reported, and no end or gap since.
  std::uint32_t core_to_bus_ratio = 0;

 private:
  // Mappings overlap, but within one page only at their edges.
  struct Page {
    std::uint64_t start = 0;
    std::uint64_t offset = 0;
    std::uint64_t generation = 0;
    std::uint32_t size = 0;
    ImageId image = ImageId::none;
  };
  static constexpr std::uint64_t page_size = 4096;

  const CpuSwitch* last_switch(std::uint64_t ip);
  Page look_up(std::uint64_t address);

  const Stream& stream_;
  const TraceConfig& config_;
  Sideband& sideband_;
  std::uint64_t reference_ = 0;
  std::uint32_t chunk_tid_ = unset;
  Nanoseconds time_ = no_time;
  Nanoseconds next_switch_ = no_time;
  Task task_;
  std::optional<ThreadId> thread_;
  std::uint64_t generation_ = 0;
  std::array<Page, 512> pages_;
};

}  // namespace corr::linuxperf::pt
