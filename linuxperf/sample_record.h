// The fields of a sample record, and of the trailer that other kernel records end in.
#pragma once

#include "core/model/ids.h"
#include "linuxperf/attrs.h"

namespace corr::linuxperf {

struct RecordContext {
  std::uint32_t pid = unset;
  std::uint32_t tid = unset;
  Nanoseconds time = no_time;
  std::uint32_t cpu = unset;
};

inline CoreId core_id_of(std::uint32_t cpu) {
  return cpu < value_of(CoreId::none) ? static_cast<CoreId>(cpu) : CoreId::none;
}

inline std::size_t size_of_trailer(std::uint64_t sample_type) {
  constexpr std::uint64_t fields =
      field::tid | field::time | field::id | field::stream_id | field::cpu | field::identifier;
  return size_of_fields(sample_type & fields);
}

RecordContext parse_trailer(const Record& record, const Attr& attr, std::endian order);

// The fixed-size fields, which are all that plain counting needs.
struct SampleHead {
  RecordContext context;
  std::uint64_t ip = 0;
  std::uint64_t data_address = 0;
  std::uint64_t period = 0;
};

// The group's times in a PERF_SAMPLE_READ field; 0 where the format has none.
struct CounterTimes {
  Nanoseconds enabled = 0;
  Nanoseconds running = 0;
};

// Fills `head` in place, since copying it straight after its narrow stores stalls the CPU.
[[gnu::always_inline]] inline void parse_sample_head(ByteCursor& cursor, const Attr& attr, SampleHead& head) {
  head = {};
  if (attr.samples(field::identifier)) cursor.skip(8);
  if (attr.samples(field::ip)) head.ip = cursor.u64();
  if (attr.samples(field::tid)) {
    head.context.pid = cursor.u32();
    head.context.tid = cursor.u32();
  }
  if (attr.samples(field::time)) head.context.time = cursor.u64();
  if (attr.samples(field::address)) head.data_address = cursor.u64();
  if (attr.samples(field::id)) cursor.skip(8);
  if (attr.samples(field::stream_id)) cursor.skip(8);
  if (attr.samples(field::cpu)) {
    head.context.cpu = cursor.u32();
    cursor.skip(4);
  }
  if (attr.samples(field::period)) {
    head.period = cursor.u64();
  } else {
    head.period = attr.implied_period;
  }
}

// The running totals of a PERF_SAMPLE_READ field, which follows the head.
struct CounterValue {
  std::uint64_t id = 0;  // 0 when the format has none: the sample's own counter.
  std::uint64_t total = 0;
};

CounterTimes parse_counter_values(ByteCursor& cursor, const Attr& attr, std::vector<CounterValue>& values);

// The fields after that.
struct SampleTail {
  Bytes callchain;  // u64 each.
  Bytes raw;
  Bytes branches;  // From, to and flags, u64 each.
  bool has_64_bit_registers = false;
  Bytes user_registers;  // u64 each, in the order of the attr's mask.
  Bytes user_stack;
  Bytes user_state;  // Both of those fields as stored, with their sizes.
  std::uint64_t latency = 0;
  std::uint64_t data_source = 0;
  Bytes aux;
};

SampleTail parse_sample_tail(ByteCursor& cursor, const Attr& attr);

}  // namespace corr::linuxperf
