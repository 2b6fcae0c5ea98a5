// perf.data in every layout: opened, then counted with stacks, with a forced join and from the scan's sums.
#include <set>
#include <stdexcept>

#include "core/base/error.h"
#include "correlate/count.h"
#include "linuxperf/perf_data.h"
#include "tests/builders/perf/spe_recording.h"

namespace corr::fuzz::perf_data {
namespace {

using namespace linuxperf;

test::PerfBuilder busy_recording(std::endian order) {
  test::PerfEvent leader{.name = "cycles:u",
                         .read_format = read_format::group | read_format::id,
                         .branch_sample_type = branch_type::any,
                         .user_register_mask = 0x1c0};
  leader.sample_type |= field::read | field::callchain | field::raw | field::branch_stack |
                        field::user_registers | field::user_stack | field::address | field::weight |
                        field::data_source;
  test::PerfEvent timer{.name = "cpu-clock", .type = pmu_type::software};
  test::PerfBuilder builder({leader, timer}, order);
  builder.comm({.time = 1}, "app", true)
      .map({.at = {.time = 2}, .start = 0x4000, .path = "/bin/app", .build_id = "01234567890123456789"})
      .map({.at = {.pid = unset}, .start = 0xffffffff81000000, .path = "[kernel.kallsyms]_text"})
      .map({.at = {.time = 3}, .start = 0x4800, .path = "//anon"})
      .fork({.time = 4, .pid = 101, .tid = 101}, 100, 100)
      .kernel_record(RecordType::lost, 0, builder.writer().u64(500).u64(3), {.time = 5})
      .kernel_record(RecordType::context_switch, 0, builder.writer(), {.time = 6})
      .feature(Feature::os_release, builder.writer().counted("6.1").bytes());
  for (std::uint64_t i = 1; i <= 4; ++i) {
    builder.sample({.at = {.time = 10 * i},
                    .ip = 0x4000 + i,
                    .group_totals = {100 * i, 7 * i},
                    .callchain = {0x4000 + i, 0x4100, 0x4900},
                    .raw = "abcd",
                    .branches = {{0x4020, 0x4010, 1}, {0x4020, 0x4010, 2}},
                    .user_registers = {1, 2, 3},
                    .user_stack = "01234567",
                    .data_address = 0x9000 + 8 * i,
                    .weight = 40,
                    .data_source = 0x68100442});
    builder.sample({.at = {.time = 10 * i + 1, .pid = 101, .tid = 101, .event = 1}, .ip = 0x4810});
  }
  return builder;
}

std::string sampled_operations() {
  test::PerfEvent ibs{"ibs_op//", 11};
  ibs.sample_type |= field::raw;
  return test::PerfBuilder({ibs}).sample({.ip = 0x4000, .raw = std::string(68, '\xf1')}).build();
}

// The same counts must come of the scan's sums, where it keeps any, as of the samples.
void check_sums(const InputFile& file, const std::vector<EventChoice>& choices) {
  const auto counts_with = [&](bool sums) {
    const std::unique_ptr<Source> source = open_perf_data(file, {.jobs = 1, .stacks = !sums});
    std::multiset<std::tuple<std::string, RuntimeAddress, FileOffset, std::uint64_t, std::uint64_t>> counts;
    for (const EventCounts& event :
         count_events(*source, choices, {.filter = {.all_processes = true}, .jobs = 1})) {
      for (const auto& [key, tally] : event.counts) {
        const Location& location = source->recording().locations[key.location];
        counts.emplace(event.requested, location.address, location.offset, tally.samples, tally.weight);
      }
    }
    return counts;
  };
  if (counts_with(true) != counts_with(false)) throw std::logic_error("the sums differ from the samples");
}

}  // namespace

void run(Bytes input) {
  try {
    const InputFile file = InputFile::from_memory("fuzz", std::string(as_text(input)));
    if (!is_perf_data(file)) return;
    const std::unique_ptr<Source> source = open_perf_data(file, {.jobs = 1});
    const Recording& recording = source->recording();
    std::vector<EventChoice> choices;
    for (const Event& event : recording.events) {
      if (event.samples == 0 || event.kind == EventKind::traced || choices.size() == 8) continue;
      choices.push_back({.requested = event.name, .events = {recording.events.id_of(event)}});
    }
    if (std::ranges::all_of(recording.events,
                            [](const Event& event) { return event.samples_without_pc == 0; }))
      check_sums(file, choices);
    const auto one_function = [](std::span<const LocationId> all) {
      return std::vector<std::uint32_t>(all.size());
    };
    for (const bool ignore_pc : {false, true}) {
      const std::vector<EventCounts> counted =
          count_events(*source, choices,
                       {.filter = {.all_processes = true},
                        .dimensions = {.stacks = true,
                                       .threads = true,
                                       .cores = true,
                                       .details = {!ignore_pc, !ignore_pc, !ignore_pc}},
                        .join = {.ignore_pc = ignore_pc},
                        .number_functions = one_function,
                        .jobs = 1});
      for (const EventCounts& event : counted) {
        const Totals& totals = event.totals;
        if (totals.samples != totals.direct + totals.joined + totals.unattributed) {
          throw std::logic_error("the totals do not add up");
        }
      }
    }
  } catch (const Error&) {
    return;
  }
}

std::vector<std::string> seeds() {
  const test::PerfBuilder little = busy_recording(std::endian::little);
  return {little.build(),
          little.build({.pipe = true}),
          little.build({.compressed_type = 81}),
          little.build({.pipe = true, .attr_size = 64, .compressed_type = 83}),
          busy_recording(std::endian::big).build(),
          sampled_operations(),
          test::SpeRecording().chunk(0, test::spe_packets({{.pc = 0x4010, .ticks = 5}})).build()};
}

}  // namespace corr::fuzz::perf_data
