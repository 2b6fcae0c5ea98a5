// Turns sample records into weighted hits. The scan and every read share it, so their totals agree.
#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "linuxperf/container.h"
#include "linuxperf/sample_record.h"

namespace corr::linuxperf {

// What one sample record counts for one attr.
struct Hit {
  std::uint32_t attr = 0;
  std::uint64_t weight = 0;
};

// Feed it every sample of a recording in file order, since a read group's values are running totals.
class SampleDecoder {
 public:
  explicit SampleDecoder(const Container& container)
      : attrs_(container.attrs), features_(container.features), order_(container.order) {}

  // Throws Malformed. What the accessors return lasts as long as the record's body.
  [[gnu::always_inline]] void decode(const Record& record) {
    counter_ = attrs_.find_for_sample(record.body, order_);
    if (counter_ == nullptr) counter_ = &attrs_.counter_of(record, order_);
    const Attr& sampled = attr();
    ByteCursor cursor(record.body, order_);
    parse_sample_head(cursor, sampled, head_);
    rest_ = cursor.take(cursor.remaining());
    if (head_.context.cpu == unset) head_.context.cpu = counter_->cpu;
    own_hit_ = {counter_->attr, head_.period};
    hits_ = {&own_hit_, 1};
    has_pc_ = sampled.samples(field::ip);
    if (sampled.samples(field::read)) difference_counter_values();
    if (sampled.is_off_cpu()) read_off_cpu();
  }

  const Counter& counter() const { return *counter_; }
  const Attr& attr() const { return attrs_[counter_->attr]; }
  const SampleHead& head() const { return head_; }
  std::span<const Hit> hits() const { return hits_; }
  bool has_pc() const { return has_pc_; }
  const CounterTimes& times() const { return times_; }  // Only for an attr with readings.

  // Throws Malformed.
  SampleTail tail() const;

  // Readings that were lower than the one before, as in a ring buffer saved backwards.
  std::uint64_t backward_readings() const { return backward_readings_; }

  // Readings of a counter that no attr lists.
  std::uint64_t unlisted_readings() const { return unlisted_readings_; }

  // First readings of groups that had been counting since before the recording.
  std::uint64_t starting_readings() const { return starting_readings_; }

 private:
  void difference_counter_values();
  bool was_already_running(std::uint32_t thread) const;
  void read_off_cpu();

  const AttrTable& attrs_;
  const Features& features_;
  std::endian order_;
  const Counter* counter_ = nullptr;
  SampleHead head_;
  Bytes rest_;
  Hit own_hit_;
  std::span<const Hit> hits_;
  bool has_pc_ = false;
  Bytes off_cpu_chain_;

  CounterTimes times_;
  std::vector<CounterValue> values_;
  std::vector<Hit> group_hits_;
  tsl::robin_map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t, MixingHash> last_totals_;
  std::uint64_t backward_readings_ = 0;
  std::uint64_t unlisted_readings_ = 0;
  std::uint64_t starting_readings_ = 0;
};

}  // namespace corr::linuxperf
