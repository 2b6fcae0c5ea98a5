#include "linuxperf/sample_decoder.h"

#include <utility>

namespace corr::linuxperf {

// Each member's weight is its change since its last reading; the record's own period plays no part.
void SampleDecoder::difference_counter_values() {
  ByteCursor cursor(rest_, order_);
  parse_counter_values(cursor, attr(), values_);
  rest_ = cursor.take(cursor.remaining());
  // Without ids the totals of different CPUs cannot be told apart, so the period is all there is.
  if (!attr().reads_counters()) return;
  // An inherited counter keeps a total for each thread.
  const std::uint32_t thread = attr().has(attr_flag::inherit) ? head_.context.tid : unset;
  group_hits_.clear();
  for (const CounterValue& value : values_) {
    const Counter* member = attrs_.find(value.id);
    if (member == nullptr && attrs_.size() == 1) member = counter_;
    if (member == nullptr) {
      ++unlisted_readings_;
      continue;
    }
    const std::uint64_t last = std::exchange(last_totals_[{value.id, thread}], value.total);
    if (value.total > last) group_hits_.push_back({member->attr, value.total - last});
    if (value.total < last) ++backward_readings_;
  }
  hits_ = group_hits_;
}

}  // namespace corr::linuxperf
