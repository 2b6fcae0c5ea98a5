#include "linuxperf/plain_samples.h"

namespace corr::linuxperf {
namespace {

// A tracepoint or a BPF event may be a switch or a wait, which only its name tells, and that can come late.
bool is_plain(const Attr& attr) {
  return attr.samples(field::ip) && attr.samples(field::tid) && attr.samples(field::time) &&
         !attr.samples(field::read) && !attr.may_say_more() && attr.type != pmu_type::tracepoint &&
         !attr.is(SoftwareEvent::bpf_output) && !attr.marks_context_switch();
}

}  // namespace

PlainSamples::Layout PlainSamples::layout_of(const Attr& attr) {
  constexpr std::uint64_t before_cpu =
      field::identifier | field::ip | field::tid | field::time | field::id | field::stream_id;
  return {.is_plain = is_plain(attr),
          .ip = attr.size_of(field::identifier),
          .cpu = attr.samples(field::cpu) ? attr.size_of(before_cpu) : 0,
          .period = attr.samples(field::period) ? attr.size_of(before_cpu | field::cpu) : 0,
          .size = attr.size_of(before_cpu | field::cpu | field::period),
          .implied_period = attr.implied_period};
}

std::span<const PlainSample> PlainSamples::take(RecordStream& stream) {
  constexpr std::endian order = std::endian::native;
  if (container_.order != order) return {};
  const AttrTable& attrs = container_.attrs;
  // A pipe describes its events as it goes.
  while (layouts_.size() < attrs.size()) layouts_.push_back(layout_of(attrs[layouts_.size()]));

  PlainSample* next = batch_.data();
  const Counter* counter = nullptr;
  Layout layout;
  const bool has_ids = attrs.samples_have_ids();
  stream.take_buffered_samples(batch_.size(), [&](const Record& record) {
    if (counter == nullptr || has_ids) [[unlikely]] {
      counter = attrs.find_for_sample(record.body, order);
      if (counter == nullptr || counter->is_in_guest || !layouts_[counter->attr].is_plain) return false;
      layout = layouts_[counter->attr];
    }
    if (record.body.size() < layout.size) return false;
    ByteCursor body(record.body, order);
    ByteCursor head(body.seek(layout.ip).take(24), order);
    PlainSample& sample = *next++;
    sample.ip = head.u64();
    sample.context.pid = head.u32();
    sample.context.tid = head.u32();
    sample.context.time = head.u64();
    const std::uint32_t cpu = layout.cpu != 0 ? body.seek(layout.cpu).u32() : unset;
    sample.context.cpu = cpu != unset ? cpu : counter->cpu;
    sample.weight = layout.period != 0 ? body.seek(layout.period).u64() : layout.implied_period;
    sample.attr = counter->attr;
    sample.misc = record.misc;
    return true;
  });
  return {batch_.data(), next};
}

}  // namespace corr::linuxperf
