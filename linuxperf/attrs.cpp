#include "linuxperf/attrs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/model/recording.h"

namespace corr::linuxperf {
namespace {

constexpr std::uint32_t oldest_attr_size = 64;

// A big-endian compiler fills a bit field from the top of each byte.
std::uint64_t read_bit_field(Bytes bytes, std::endian order) {
  const std::uint64_t word = ByteCursor(bytes).u64();
  if (order == std::endian::little) return word;
  std::uint64_t mirrored = 0;
  for (unsigned bit = 0; bit < 64; ++bit) mirrored |= (word >> bit & 1) << (bit ^ 7);
  return mirrored;
}

// The kernel turns a clock's frequency into a fixed period. Other events' periods keep changing. With
// --no-period, `perf script` prints the frequency itself instead.
std::uint64_t implied_period_of(const Attr& attr) {
  constexpr std::uint64_t second = 1'000'000'000;
  if (!attr.has(attr_flag::frequency)) return attr.period_or_frequency;
  return attr.is_timer() && attr.period_or_frequency != 0
             ? std::max<std::uint64_t>(second / attr.period_or_frequency, 1)
             : 1;
}

}  // namespace

std::uint32_t size_of_attr(Bytes bytes, std::endian order) {
  const std::uint32_t size = ByteCursor(bytes, order).seek(4).u32();
  return size == 0 ? oldest_attr_size : size;
}

Attr parse_attr(Bytes bytes, std::endian order) {
  if (bytes.size() < oldest_attr_size) {
    throw Malformed(fmt::format("an event description is only {} bytes long", bytes.size()));
  }
  std::array<std::uint8_t, 104> padded{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), padded.size()), padded.begin());
  ByteCursor cursor(padded, order);
  Attr attr;
  attr.type = cursor.u32();
  attr.config = cursor.seek(8).u64();
  attr.period_or_frequency = cursor.u64();
  attr.sample_type = cursor.u64();
  attr.read_format = cursor.u64();
  attr.flags = read_bit_field(cursor.take(8), order);
  attr.config1 = cursor.seek(56).u64();
  attr.config2 = cursor.u64();
  attr.branch_sample_type = cursor.u64();
  attr.user_register_mask = cursor.u64();
  attr.clock = cursor.seek(92).u32();
  attr.interrupt_register_mask = cursor.seek(96).u64();
  attr.implied_period = implied_period_of(attr);
  return attr;
}

void AttrTable::add(Attr attr, Bytes ids, std::endian order) {
  // Some are kept free for the events that are derived from them.
  constexpr std::size_t max_attrs = Recording::max_events - 16;
  if (attrs_.size() >= max_attrs)
    throw Malformed(fmt::format("has more than {} events, the limit", max_attrs));
  if (attrs_.empty() && attr.samples(field::identifier)) {
    id_end_in_sample_ = id_from_trailer_end_ = 8;
  } else if (attrs_.empty() && attr.samples(field::id)) {
    id_end_in_sample_ = attr.size_of(field::ip | field::tid | field::time | field::address | field::id);
    id_from_trailer_end_ = attr.size_of(field::id | field::stream_id | field::cpu);
  }
  for (ByteCursor cursor(ids, order); cursor.remaining() >= 8;) {
    counters_[cursor.u64()].attr = static_cast<std::uint32_t>(attrs_.size());
  }
  attrs_.push_back(std::move(attr));
}

// Newer files add a second list, which gives each entry's virtual machine and virtual CPU.
void AttrTable::read_id_index(ByteCursor body, std::endian order) {
  const std::uint64_t count = body.u64();
  ByteCursor entries(body.take_array(count, 32), order);
  const bool lists_machines = body.remaining() >= count * 16;
  while (entries.remaining() > 0) {
    const auto entry = counters_.find(entries.u64());
    Counter unlisted;
    Counter& counter = entry == counters_.end() ? unlisted : entry.value();
    counter.buffer_index = static_cast<std::uint32_t>(entries.u64());
    counter.cpu = static_cast<std::uint32_t>(entries.u64());
    counter.tid = static_cast<std::uint32_t>(entries.u64());
    if (!lists_machines) continue;
    const auto machine_pid = static_cast<std::uint32_t>(body.u64());
    counter.is_in_guest = machine_pid != 0 && machine_pid != unset;
    body.skip(8);
  }
}

const Counter& AttrTable::counter_of(const Record& record, std::endian order) const {
  if (attrs_.empty()) throw Malformed("a record comes before any event description");
  const bool is_sample = record.type == RecordType::sample;
  if (id_end_in_sample_ == 0 || (!is_sample && !attrs_.front().has(attr_flag::sample_id_all))) return first_;
  const std::uint64_t position =
      is_sample ? id_end_in_sample_ - 8 : record.body.size() - id_from_trailer_end_;
  if (const Counter* counter = find(ByteCursor(record.body, order).seek(position).u64())) return *counter;
  if (attrs_.size() > 1 && is_sample) throw Malformed("a sample belongs to no listed event");
  return first_;
}

}  // namespace corr::linuxperf
