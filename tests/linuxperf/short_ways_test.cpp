// Plain samples and the scan's sums, against the general decoder. The files are synthetic.
#include <map>
#include <random>

#include "tests/linuxperf/reading.h"

namespace corr::test {
namespace {

using namespace linuxperf;

constexpr Nanoseconds second = 1'000'000'000;

// Reads every event with no stacks, as a table by function does.
class Counting final : public SampleSink {
 public:
  Counting(const std::string& bytes, bool allows_sums, unsigned jobs = 2)
      : source_(open_perf_data(InputFile::from_memory("test.data", bytes), {.jobs = jobs, .stacks = false})) {
    ReadRequest request{.allows_sums = allows_sums};
    const auto& events = source_->recording().events;
    for (const Event& event : events) request.events.push_back(events.id_of(event));
    source_->read(request, *this);
  }

  void sample(const Sample& sample) override {
    samples.push_back(sample);
    const auto weight = static_cast<double>(sample.weight);
    tally_at(sample) += {.samples = 1, .weight = sample.weight, .variance = weight * weight};
  }

  void summed_samples(const Sample& where, const Tally& tally) override { tally_at(where) += tally; }

  bool was_summed() const { return samples.empty(); }

  // "cycles app app+0x10: 2 samples, 2000, 2e+06" for each event, thread and place.
  Lines tallies() const {
    Lines lines;
    for (const auto& [place, tally] : tallies_)
      lines.push_back(
          fmt::format("{}: {} samples, {}, {:g}", place, tally.samples, tally.weight, tally.variance));
    return lines;
  }

  const Recording& recording() const { return source_->recording(); }

  std::vector<Sample> samples;

 private:
  Tally& tally_at(const Sample& sample) {
    const Location& location = recording().locations[sample.location];
    return tallies_[fmt::format(
        "{} {} {}+{}", recording().events[sample.event].name, recording().threads[sample.thread].name,
        location.image == ImageId::none ? "?" : recording().images[location.image].name(),
        hex(value_of(location.offset)))];
  }

  std::unique_ptr<Source> source_;
  std::map<std::string, Tally> tallies_;
};

auto fields_of(const Sample& sample) {
  return std::tuple(sample.time, sample.weight, sample.location, sample.thread, sample.event, sample.core);
}

// Two events in runs of random length, on two processes and in the kernel.
PerfBuilder busy_recording(std::uint64_t fields) {
  PerfBuilder builder({{.name = "cycles", .sample_type = fields},
                       {.name = "instructions", .config = 1, .period = 7, .sample_type = fields}});
  for (const std::uint32_t pid : {100, 200}) {
    const PerfContext at{1, pid, pid};
    builder.comm(at, fmt::format("app{}", pid), true)
        .map({at, 0x4000, 0x1000, 0, fmt::format("/app{}", pid)});
  }
  std::mt19937 random(1);
  PerfSample sample;
  for (std::uint64_t time = 10; time < 20'000; ++time) {
    if (random() % 20 == 0) sample.at.pid = sample.at.tid = random() % 2 == 0 ? 100 : 200;
    if (random() % 20 == 0) sample.at.event = random() % 2;
    if (random() % 20 == 0) sample.mode = random() % 2 == 0 ? CpuMode::user : CpuMode::kernel;
    sample.at.time = time * 10'000;
    sample.at.cpu = random() % 4;
    sample.ip = 0x4000 + random() % 50;
    sample.period = 1 + random() % 100;
    sample.callchain.assign(random() % 4, 0x4100);
    builder.sample(sample);
  }
  return builder;
}

PerfBuilder one_program() {
  PerfBuilder builder({{.name = "cycles"}});
  builder.comm({1}, "sh", true).map({.at = {1}, .start = 0x4000, .path = "/sh"});
  return builder;
}

// More than the summer takes at once, so that what follows in the file comes too late for what went before.
void add_filler(PerfBuilder& builder) {
  for (int count = 0; count < 10'000; ++count) builder.sample({.at = {2 * second}, .ip = 0x4fff});
}

}  // namespace

TEST_CASE("plain samples and sums equal the general decoder's, whatever the fields and the layout") {
  constexpr std::uint64_t always = field::ip | field::tid | field::time | field::callchain;
  for (const std::uint64_t more :
       {std::uint64_t{0}, field::period, field::id | field::cpu, field::identifier | field::period,
        field::identifier | field::id | field::stream_id | field::cpu | field::period,
        field::id | field::address}) {
    const PerfBuilder builder = busy_recording(always | more);
    for (const PerfLayout layout : {PerfLayout{}, {.pipe = true}, {.compressed_type = 81}}) {
      INFO(more, " ", layout.pipe, " ", layout.compressed_type);
      const std::string bytes = builder.build(layout);
      const Counting one_by_one(bytes, false);
      // A read of stacks decodes every record in full, and numbers callers among the locations.
      const Reading general(bytes);
      REQUIRE(one_by_one.samples.size() == 19'990);
      CHECK(std::ranges::equal(one_by_one.samples, general.samples, [&](Sample plain, const Sample& full) {
        const bool is_same_place =
            one_by_one.recording().locations[plain.location] == general.recording().locations[full.location];
        plain.location = full.location;
        return is_same_place && fields_of(plain) == fields_of(full);
      }));
      std::uint64_t weight = 0;
      for (const Sample& sample : general.samples) weight += sample.event == EventId{0} ? sample.weight : 0;
      CHECK(one_by_one.recording().events[EventId{0}].weight == weight);
      CHECK(one_by_one.recording().facts.duration == 199'989'999);
      for (const unsigned jobs : {1, 2}) {
        const Counting summed(bytes, true, jobs);
        CHECK(summed.was_summed());
        CHECK(summed.tallies() == one_by_one.tallies());
      }
    }
  }
}

TEST_CASE("a sample that is too short for its fields is damage, also among plain ones") {
  PerfBuilder builder = one_program();
  builder.sample({.at = {2}, .ip = 0x4010}).sample({.at = {3}, .ip = 0x4010});
  builder.record(RecordType::sample, value_of(CpuMode::user),
                 builder.writer().u64(PerfBuilder::id_of(0)).u64(0x4010).u32(100).u32(100).u64(4).bytes());
  const Counting counting(builder.sample({.at = {5}, .ip = 0x4010}).sample({.at = {6}, .ip = 0x4010}).build(),
                          true);
  CHECK(counting.tallies() == Lines{"cycles sh sh+0x10: 4 samples, 4000, 4e+06"});
  CHECK(counting.recording().diagnostics.count("damaged_records") == 1);
}

TEST_CASE("an address is counted apart before and after an exec, wherever the file has that record") {
  for (const auto& [is_late, is_young] : {std::pair(false, false), {true, false}, {true, true}}) {
    const Nanoseconds start = is_young ? 0 : second;
    PerfBuilder builder = one_program();
    builder.sample({.at = {5}, .ip = 0x4fff});
    builder.sample({.at = {start + 30}, .ip = 0x4010}).sample({.at = {start + 10}, .ip = 0x4010});
    if (is_late) add_filler(builder);
    builder.comm({start + 20}, "app", true).map({.at = {start + 21}, .start = 0x4000, .path = "/app"});
    const Counting counting(builder.sample({.at = {start + 40}, .ip = 0x4010}).build(), true);
    CHECK(counting.was_summed() == (!is_late || is_young));
    CHECK(std::ranges::count(counting.tallies(), "cycles app app+0x10: 2 samples, 2000, 2e+06") == 1);
    CHECK(std::ranges::count(counting.tallies(), "cycles sh sh+0x10: 1 samples, 1000, 1e+06") == 1);
  }
}

TEST_CASE("a library that was replaced for a while at the same address keeps only its own samples") {
  PerfBuilder builder = one_program();
  builder.sample({.at = {5}, .ip = 0x4010});
  Nanoseconds time = second;
  for (const char* library : {"/a.so", "/b.so", "/a.so"}) {
    builder.map({.at = {++time}, .start = 0x8000, .path = library});
    builder.sample({.at = {++time}, .ip = 0x8010});
  }
  CHECK(Counting(builder.build(), true).tallies() == Lines{"cycles sh a.so+0x10: 2 samples, 2000, 2e+06",
                                                           "cycles sh b.so+0x10: 1 samples, 1000, 1e+06",
                                                           "cycles sh sh+0x10: 1 samples, 1000, 1e+06"});
}

TEST_CASE("sums are given up, and nothing with them, when nearly every sample has its own address") {
  PerfBuilder builder = one_program();
  for (std::uint64_t index = 0; index < 100'000; ++index)
    builder.sample({.at = {index * second}, .ip = 4 * index});
  CHECK(Counting(builder.build(), true).samples.size() == 100'000);
}

}  // namespace corr::test
