#include "linuxperf/plain_samples.h"

namespace corr::linuxperf {
namespace {

// The header, and the eight words that can stand before a plain sample's call chain.
constexpr std::size_t head_size = 72;

// The remainder tells the compiler that no check is needed.
[[gnu::always_inline]] inline std::uint64_t word_of(Bytes record, std::size_t index) {
  return ByteCursor(record.first(head_size)).seek(8 + 8 * (index % 8)).u64();
}

// A tracepoint or a BPF event may be a switch or a wait, which only its name tells, and that can come late.
bool is_plain(const Attr& attr) {
  return attr.samples(field::ip) && attr.samples(field::tid) && attr.samples(field::time) &&
         !attr.samples(field::read) && !attr.may_say_more() && attr.type != pmu_type::tracepoint &&
         !attr.is(SoftwareEvent::bpf_output) && !attr.marks_context_switch();
}

}  // namespace

PlainSamples::Layout PlainSamples::layout_of(const Attr& attr, const AttrTable& attrs) {
  constexpr std::uint64_t before_cpu =
      field::identifier | field::ip | field::tid | field::time | field::id | field::stream_id;
  const auto words_in = [&](std::uint64_t fields) { return attr.size_of(fields) / 8; };
  const std::size_t ip = words_in(field::identifier);
  const std::size_t id = attrs.samples_have_ids() ? attrs.id_offset_in_sample() / 8 : ip + 1;
  return {.is_plain = is_plain(attr),
          .ip = ip,
          .id = id,
          .cpu = attr.samples(field::cpu) ? words_in(before_cpu) : 0,
          .period = attr.samples(field::period) ? words_in(before_cpu | field::cpu) : 0,
          .least_size = 8 + 8 * std::max(words_in(before_cpu | field::cpu | field::period), id + 1),
          .implied_period = attr.implied_period};
}

SampleRun PlainSamples::take(RecordStream& stream) {
  Bytes rest = stream.in_memory();
  if (container_.order != std::endian::little || rest.size() < head_size) return {};
  // The type and the misc, without the size.
  constexpr std::uint64_t kind_mask = 0xffff'ffff'ffff;
  const std::uint64_t kind = ByteCursor(rest).u64() & kind_mask;
  if (static_cast<RecordType>(kind) != RecordType::sample) return {};
  const AttrTable& attrs = container_.attrs;
  const Counter* counter = attrs.find_for_sample(rest.subspan(8), std::endian::little);
  if (counter == nullptr || counter->is_in_guest) return {};
  // A pipe describes its events as it goes.
  while (layouts_.size() < attrs.size()) layouts_.push_back(layout_of(attrs[layouts_.size()], attrs));
  const Layout layout = layouts_[counter->attr];
  if (!layout.is_plain) return {};

  const std::uint64_t id = word_of(rest, layout.id);
  const std::uint64_t thread = word_of(rest, layout.ip + 1);
  const std::uint32_t counter_cpu = counter->cpu;
  auto* next = batch_.data();
  for (; next != std::to_address(batch_.end()) && rest.size() >= head_size; ++next) {
    const std::uint64_t header = ByteCursor(rest).u64();
    const std::size_t size = header >> 48;
    if ((header & kind_mask) != kind || size < layout.least_size || size > rest.size()) break;
    if (word_of(rest, layout.ip + 1) != thread || word_of(rest, layout.id) != id) break;
    const auto cpu = layout.cpu != 0 ? static_cast<std::uint32_t>(word_of(rest, layout.cpu)) : unset;
    *next = {.ip = word_of(rest, layout.ip),
             .time = word_of(rest, layout.ip + 2),
             .weight = layout.period != 0 ? word_of(rest, layout.period) : layout.implied_period,
             .cpu = cpu != unset ? cpu : counter_cpu};
    rest = rest.subspan(size);
  }
  stream.skip(stream.in_memory().size() - rest.size());
  return {.attr = counter->attr,
          .pid = static_cast<std::uint32_t>(thread),
          .tid = static_cast<std::uint32_t>(thread >> 32),
          .misc = static_cast<std::uint16_t>(kind >> 32),
          .samples = {batch_.data(), next}};
}

}  // namespace corr::linuxperf
