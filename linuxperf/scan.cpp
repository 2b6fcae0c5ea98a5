#include "linuxperf/scan.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/model/core_units.h"
#include "linuxperf/attr_names.h"
#include "linuxperf/attr_totals.h"
#include "linuxperf/aux_records.h"
#include "linuxperf/counter_pauses.h"
#include "linuxperf/losses.h"
#include "linuxperf/record_walk.h"

namespace corr::linuxperf {
namespace {

constexpr std::uint64_t event_update_name = 2;
constexpr std::uint64_t max_tracing_data = std::uint64_t{64} << 20;

struct TimeSpan {
  Nanoseconds first = no_time;
  Nanoseconds last = 0;

  void add(Nanoseconds time) {
    if (time == 0 || time == no_time) return;
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

class Scanner final : public RecordVisitor {
 public:
  Scanner(Contents& contents, Recording& recording, const OpenOptions& options)
      : contents_(contents),
        container_(contents.container),
        recording_(recording),
        images_(recording.images),
        samples_(container_),
        totals_(container_.attrs.size()) {
    if (!options.stacks) summer_.emplace(options.jobs);
  }

  void visit(const Record& record, std::uint64_t number, const RecordStream& stream) override {
    try {
      if (record.type == RecordType::sample) {
        count_sample(record, number, stream);
      } else if (record.type < RecordType::attr) {
        read_kernel_record(record, number, stream);
      } else {
        read_tool_record(record, stream);
      }
    } catch (const Malformed& problem) {
      recording_.diagnostics.add(Severity::damage, "damaged_records",
                                 recording_.name + ": records were skipped: " + problem.cause());
    }
  }

  // Beside a trace, or where waits are traced, every sample also says where its thread was.
  bool takes_plain_samples() const override {
    return has_samples_ && !container_.features.traces_off_cpu && contents_.aux.kind == 0;
  }

  void visit_plain(const SampleRun& run, std::uint64_t /*first_number*/) override {
    // Copies, which the compiler can keep in registers.
    TimeSpan times = times_;
    AttrTotals totals = totals_[run.attr];
    CounterPauses::Pace pace = pauses_.pace_of(run.attr);
    for (const PlainSample& sample : run.samples) {
      times.add(sample.time);
      totals.add(sample.weight, run.misc);
      pace.add(sample.time);
    }
    times_ = times;
    totals_[run.attr] = totals;
    pauses_.pace_of(run.attr) = pace;
    if (summer_) summer_->add(run);
  }

  void finish(const Progress& progress) {
    const AttrTable& attrs = container_.attrs;
    // Events take their kind of CPU from the facts, and SPE's records then add to the run's length.
    recording_.facts = describe_run();
    describe_events();
    if (contents_.aux.kind == SpeTrace::aux_kind) scan_spe(progress);
    contents_.is_timed = std::ranges::all_of(attrs, [](const Attr& attr) {
      return attr.samples(field::time) && attr.has(attr_flag::sample_id_all);
    });
    if (!contents_.is_timed) {
      for (std::size_t i = 0; i < changes_.size(); ++i) changes_[i].moment = change_numbers_[i];
    }
    if (summer_ && contents_.is_timed) contents_.sums = summer_->finish();
    images_.apply_build_ids(container_.features);
    restore_remapped_code(changes_, recording_.images);
    contents_.jit_dumps =
        JitDumps(changes_, recording_.images,
                 contents_.is_timed && std::ranges::all_of(attrs, &Attr::has_monotonic_clock));
    contents_.history = ProcessHistory(std::move(changes_), images_.kernel_mapping());
    report_losses(losses_, samples_, recording_);
    report_missing_fields(attrs, totals_, recording_);
  }

 private:
  // In a pipe the names can come before the attrs that they name.
  void apply_event_descriptions() {
    read_feature_or_count_damage(Feature::event_descriptions, as_bytes(event_descriptions_));
  }

  void describe_events() {
    apply_event_descriptions();
    const Features& features = container_.features;
    const std::vector<std::string> units = features.core_units();
    for (const auto& [core, unit] : features.unit_of_core) {
      const CoreKind kind = kind_of_unit(unit, units);
      if (kind != CoreKind::unknown) recording_.core_kinds[core] = kind;
    }
    for (std::uint32_t i = 0; i < container_.attrs.size(); ++i) {
      Attr& attr = container_.attrs[i];
      attr.name = name_of_attr(attr, features);
      Event event = describe_attr(attr, totals_[i]);
      pauses_.describe(i, event);
      event.core_unit = core_unit_of(attr, features, units);
      if (!event.core_unit.empty())
        std::ranges::remove_copy(units, std::back_inserter(event.other_core_units), event.core_unit);
      recording_.add_event(std::move(event));
    }
    describe_waits();
    contents_.precise.add_events(container_, recording_);
  }

  void describe_waits() {
    Event waits = contents_.waits.finish();
    if (waits.samples == 0 && !container_.features.traces_off_cpu) return;
    if (std::ranges::any_of(container_.attrs, &Attr::is_off_cpu)) return;
    // Where nothing but departures was sampled, the waits are what the recording is for.
    waits.is_trigger = waits.samples > waits.samples_without_pc;
    for (std::size_t i = 0; i < totals_.size(); ++i)
      waits.is_trigger &= totals_[i].samples == 0 || container_.attrs[i].is(SoftwareEvent::context_switches);
    contents_.waits.event = recording_.add_event(std::move(waits));
  }

  void scan_spe(const Progress& progress) {
    try {
      contents_.spe.emplace(container_, contents_.aux);
    } catch (const Malformed& problem) {
      return recording_.diagnostics.add(
          Severity::damage, "spe_not_read",
          recording_.name + ": its Arm SPE data is not read: " + problem.cause());
    }
    contents_.spe->scan(contents_.aux, recording_, progress, [this](Nanoseconds time) { times_.add(time); });
    recording_.facts = describe_run();
  }

  // A trace's switch records are many, and there to follow its threads.
  void note_step(SwitchWaits::Step step, const RecordContext& context, std::uint64_t number) {
    if (contents_.aux.kind == 0) contents_.waits.add(step, context, number);
  }

  void count_sample(const Record& record, std::uint64_t number, const RecordStream& stream) {
    // An event's name can decide how its samples are read.
    if (!std::exchange(has_samples_, true)) apply_event_descriptions();
    samples_.decode(record);
    times_.add(samples_.head().context.time);
    pauses_.pace_of(samples_.counter().attr).add(samples_.head().context.time);
    const Attr& attr = samples_.attr();
    if (attr.samples(field::read)) pauses_.add_reading(samples_);
    const bool traces_off_cpu = container_.features.traces_off_cpu;
    if (traces_off_cpu) contents_.waits.add_sign_of_life(samples_.head().context, number);
    if (traces_off_cpu ? attr.type == pmu_type::tracepoint : attr.marks_context_switch())
      note_step(SwitchWaits::Step::sampled_departure, samples_.head().context, number);
    if (attr.may_say_more()) contents_.precise.count(samples_, container_);
    if (!samples_.has_pc() || samples_.counter().is_in_guest) summer_.reset();
    for (const Hit& hit : samples_.hits()) {
      const auto& [pid, tid, time, cpu] = samples_.head().context;
      const PlainSample sample{samples_.head().ip, time, hit.weight};
      if (summer_) summer_->add({hit.attr, pid, tid, record.misc, {&sample, 1}});
      AttrTotals& totals = totals_[hit.attr];
      totals.add(hit.weight, record.misc);
      totals.without_pc += samples_.has_pc() ? 0 : 1;
      totals.read_beside_leader += hit.attr != samples_.counter().attr ? 1 : 0;
    }
    if (contents_.aux.kind != 0) {
      collect_aux_sample(samples_, stream, container_.features, container_.order, contents_.aux);
    }
  }

  void read_kernel_record(const Record& record, std::uint64_t number, const RecordStream& stream) {
    const std::endian order = container_.order;
    const Counter& counter = container_.attrs.counter_of(record, order);
    // A guest has its own pids, addresses and CPUs.
    if (counter.is_in_guest || is_guest(record.cpu_mode())) return;
    RecordContext context = parse_trailer(record, container_.attrs[counter.attr], order);
    if (context.cpu == unset) context.cpu = counter.cpu;
    // A JIT's code is mapped as of when it was compiled, which can be long before the recording.
    if (record.type != RecordType::mmap && record.type != RecordType::mmap2) times_.add(context.time);
    const bool is_switch =
        record.type == RecordType::context_switch || record.type == RecordType::context_switch_cpu_wide;
    using Step = SwitchWaits::Step;
    if (is_switch)
      note_step((record.misc & misc::switch_out) != 0 ? Step::departure : Step::arrival, context, number);
    const auto add_change = [&](auto what) {
      changes_.push_back({context.time == no_time ? 0 : context.time, std::move(what)});
      change_numbers_.push_back(number);
    };
    ByteCursor body(record.body, order);
    switch (record.type) {
      case RecordType::mmap:
      case RecordType::mmap2:
      case RecordType::kernel_symbol:
        if (const std::optional<MapRecord> map = images_.read(record, order)) add_change(*map);
        break;
      case RecordType::comm: {
        const CommRecord comm{body.u32(), body.u32(), std::string(body.text(body.remaining())),
                              (record.misc & misc::comm_exec) != 0};
        add_change(comm);
        if (summer_) summer_->cut(comm.pid, comm.tid, context.time);
        break;
      }
      case RecordType::fork: {
        const ForkRecord fork{body.u32(), body.u32(), body.u32(), body.u32(),
                              (record.misc & misc::fork_synthesised) != 0 || context.time == 0};
        add_change(fork);
        // The tid may be that of a thread which left for good.
        note_step(Step::start, {.tid = fork.tid, .time = context.time}, number);
        if (summer_) summer_->cut(fork.pid, fork.tid, context.time);
        break;
      }
      case RecordType::deferred_chain: contents_.deferred_chains.add(record, context.tid, order); break;
      case RecordType::lost: losses_.lost_records += body.seek(8).u64(); break;
      case RecordType::lost_samples:
        ((record.misc & misc::dropped_by_filter) != 0 ? losses_.filtered_samples : losses_.lost_samples) +=
            body.u64();
        break;
      case RecordType::throttle: ++losses_.throttles; [[fallthrough]];
      case RecordType::unthrottle: pauses_.add_throttling(record, counter.attr, order); break;
      default: collect_aux_record(record, context, stream, order, contents_.aux);
    }
  }

  void read_tool_record(const Record& record, const RecordStream& stream) {
    const std::endian order = container_.order;
    AttrTable& attrs = container_.attrs;
    ByteCursor body(record.body, order);
    switch (record.type) {
      case RecordType::attr: {
        Attr attr = parse_attr(body.take(size_of_attr(record.body, order)), order);
        attrs.add(std::move(attr), body.take(body.remaining()), order);
        totals_.resize(attrs.size());
        break;
      }
      case RecordType::event_type: {
        const std::uint64_t config = body.u64();
        container_.features.event_names[{pmu_type::tracepoint, config}] = body.text(body.remaining());
        break;
      }
      case RecordType::event_update:
        if (body.u64() != event_update_name) break;
        if (const Counter* counter = attrs.find(body.u64()))
          attrs[counter->attr].name = body.text(body.remaining());
        break;
      case RecordType::tracing_data: {
        const FileRange& payload = stream.payload();
        const std::string data =
            payload.file.read(payload.position, std::min(payload.size, max_tracing_data));
        read_feature_or_count_damage(Feature::tracing_data, as_bytes(data));
        break;
      }
      case RecordType::feature: {
        const auto feature = static_cast<Feature>(body.u64());
        const Bytes content = body.take(body.remaining());
        if (feature == Feature::event_descriptions) event_descriptions_ = as_text(content);
        read_feature_or_count_damage(feature, content);
        break;
      }
      case RecordType::build_id: read_build_id(record, order, container_.features); break;
      case RecordType::id_index: attrs.read_id_index(body, order); break;
      default: collect_aux_record(record, {}, stream, order, contents_.aux);
    }
  }

  void read_feature_or_count_damage(Feature feature, Bytes content) {
    try {
      read_feature(feature, content, container_.order, container_.features, container_.attrs);
    } catch (const Malformed&) {
      recording_.diagnostics.add(
          Severity::damage, "damaged_features",
          recording_.name + ": a header record is damaged, so some facts may be missing");
    }
  }

  Facts describe_run() const {
    Facts facts = container_.features.facts;
    if (facts.cpu.empty()) facts.cpu = container_.features.cpu_id;
    facts.format = "perf.data";
    facts.platform = Platform::gnu_linux;
    if (const std::int64_t modified = container_.streams.front().file.modified())
      facts.file_modified = modified;
    if (times_.first == no_time) return facts;
    facts.time_origin = times_.first;
    facts.duration = times_.last - times_.first;
    if (const std::optional<std::uint64_t> offset = container_.features.wall_clock_offset) {
      facts.wall_clock_start = static_cast<std::int64_t>(times_.first + *offset);
    }
    return facts;
  }

  Contents& contents_;
  Container& container_;
  Recording& recording_;
  ImageTable images_;
  SampleDecoder samples_;
  CounterPauses pauses_;
  std::optional<SampleSummer> summer_;
  bool has_samples_ = false;
  std::vector<AttrTotals> totals_;
  std::vector<ProcessChange> changes_;
  std::vector<std::uint64_t> change_numbers_;
  std::string event_descriptions_;
  TimeSpan times_;
  Losses losses_;
};

}  // namespace

Contents scan(Container container, Recording& recording, const OpenOptions& options) {
  for (const FileRange& stream : container.streams) {
    if (const InputFile& file = stream.file; !file.damage().empty())
      recording.diagnostics.add(Severity::damage, "truncated", file.name() + ": " + file.damage());
  }
  Contents contents{.container = std::move(container)};
  Scanner scanner(contents, recording, options);
  recording.diagnostics.merge(walk_records(contents.container, "Scanning", options.progress, scanner));
  scanner.finish(options.progress);
  return contents;
}

}  // namespace corr::linuxperf
