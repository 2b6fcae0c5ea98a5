// perf_event_attr, and finding the attr that a record belongs to.
#pragma once

#include <tsl/robin_map.h>

#include <string>
#include <vector>

#include "core/base/hash.h"
#include "linuxperf/record_stream.h"

namespace corr::linuxperf {

// The bytes that these fields take, of those that are one word each.
inline std::size_t size_of_fields(std::uint64_t fields) {
  return 8 * static_cast<std::size_t>(std::popcount(fields));
}

struct Attr {
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t config1 = 0;
  std::uint64_t config2 = 0;
  std::uint64_t period_or_frequency = 0;
  std::uint64_t sample_type = 0;
  std::uint64_t read_format = 0;
  std::uint64_t flags = 0;
  std::uint64_t branch_sample_type = 0;
  std::uint64_t user_register_mask = 0;
  std::uint64_t interrupt_register_mask = 0;
  std::uint32_t clock = 0;           // A clockid_t of Linux, if attr_flag::use_clockid is set.
  std::string name;                  // Empty unless the file stores one, or the scan has given it one.
  std::uint64_t implied_period = 0;  // The weight of a sample that has no period field.

  bool samples(std::uint64_t fields) const { return (sample_type & fields) != 0; }
  std::size_t size_of(std::uint64_t fields) const { return size_of_fields(sample_type & fields); }
  bool has(std::uint64_t flag) const { return (flags & flag) != 0; }
  bool is(SoftwareEvent event) const {
    return type == pmu_type::software && static_cast<SoftwareEvent>(config) == event;
  }
  bool has_monotonic_clock() const { return has(attr_flag::use_clockid) && clock == 1; }
  bool is_timer() const { return is(SoftwareEvent::cpu_clock) || is(SoftwareEvent::task_clock); }
  bool is_hardware() const { return type != pmu_type::software && type != pmu_type::tracepoint; }
  bool is_off_cpu() const { return is(SoftwareEvent::bpf_output) && name.starts_with("offcpu-time"); }
  bool is_sched_switch() const {
    return type == pmu_type::tracepoint && name.starts_with("sched:sched_switch");
  }
  bool marks_context_switch() const { return is(SoftwareEvent::context_switches) || is_sched_switch(); }

  // Whether its samples may describe a memory access, an IBS operation or a branch stack.
  bool may_say_more() const {
    return samples(field::address | field::data_source | field::branch_stack | field::raw);
  }

  // Whether its samples hold running totals that say which counter they are of.
  bool reads_counters() const { return samples(field::read) && (read_format & read_format::id) != 0; }
};

// `bytes` is the attr as written: a short one is filled with zeros, and an unknown tail ignored.
Attr parse_attr(Bytes bytes, std::endian order);

// The size that the attr at the start of `bytes` gives itself.
std::uint32_t size_of_attr(Bytes bytes, std::endian order);

// One opened counter: an attr on one CPU or thread.
struct Counter {
  std::uint32_t attr = 0;
  // Known only from an ID_INDEX record.
  std::uint32_t buffer_index = unset;
  std::uint32_t cpu = unset;
  std::uint32_t tid = unset;
  bool is_in_guest = false;  // Its records came from a guest's recording, through `perf inject --guest-data`.
};

class AttrTable {
 public:
  void add(Attr attr, Bytes ids, std::endian order);
  void read_id_index(ByteCursor body, std::endian order);

  // Null for an id that no attr lists.
  const Counter* find(std::uint64_t id) const {
    const auto found = counters_.find(id);
    if (found != counters_.end()) return &found->second;
    return id == 0 && !attrs_.empty() ? &first_ : nullptr;
  }

  // For a sample, or another kernel record. Throws Malformed if it belongs to no attr.
  const Counter& counter_of(const Record& record, std::endian order) const;

  // The quick part of counter_of: null unless the sample's counter is listed, or is the only choice.
  [[gnu::always_inline]] const Counter* find_for_sample(Bytes body, std::endian order) const {
    if (id_end_in_sample_ == 0) return attrs_.empty() ? nullptr : &first_;
    if (body.size() < id_end_in_sample_) return nullptr;
    return find(ByteCursor(body, order).seek(id_end_in_sample_ - 8).u64());
  }

  // If not, every sample is given to the first attr.
  bool samples_have_ids() const { return id_end_in_sample_ != 0; }
  std::size_t id_offset_in_sample() const { return id_end_in_sample_ - 8; }  // Only if they have.

  Attr& operator[](std::size_t index) { return attrs_[index]; }
  const Attr& operator[](std::size_t index) const { return attrs_[index]; }
  std::size_t size() const { return attrs_.size(); }
  auto begin() const { return attrs_.begin(); }
  auto end() const { return attrs_.end(); }

 private:
  std::vector<Attr> attrs_;
  tsl::robin_map<std::uint64_t, Counter, MixingHash> counters_;
  Counter first_;

  // perf only writes attrs that agree on where the id is. Both are 0 when records hold none.
  std::size_t id_end_in_sample_ = 0;
  std::size_t id_from_trailer_end_ = 0;
};

}  // namespace corr::linuxperf
