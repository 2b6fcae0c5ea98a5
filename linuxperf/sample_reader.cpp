#include "linuxperf/sample_reader.h"

#include "core/base/error.h"
#include "linuxperf/call_stacks.h"
#include "linuxperf/hot_images.h"
#include "linuxperf/precise/branch_reader.h"
#include "linuxperf/record_walk.h"

namespace corr::linuxperf {
namespace {

class SampleReader final : public RecordVisitor {
 public:
  SampleReader(const Contents& contents, Locator& locator, Recording& recording, const ReadRequest& request,
               SampleSink& sink)
      : contents_(contents),
        container_(contents.container),
        locator_(locator),
        request_(request),
        sink_(sink),
        decoder_(container_),
        stacks_(contents, locator, recording, request.binaries),
        hot_images_(recording, request.binaries),
        wanted_(recording.events.size()),
        wants_more_(request.details) {
    for (const EventId event : request.events) {
      wanted_.at(value_of(event)) = 1;
      const EventKind kind = recording.events[event].kind;
      if (kind == EventKind::relative && !branches_)
        branches_.emplace(contents, locator, recording, request, sink);
      wants_more_ |= value_of(event) >= container_.attrs.size() && kind != EventKind::traced;
    }
  }

  // The scan has already counted the records that cannot be parsed.
  void visit(const Record& record, std::uint64_t number, const RecordStream& /*stream*/) override {
    if (record.type != RecordType::sample) {
      if (request_.discontinuities) read_discontinuity(record, number);
      return;
    }
    try {
      decoder_.decode(record);
    } catch (const Malformed&) {
      return;
    }
    deliver_sample(record, number);
  }

  bool takes_plain_samples() const override { return !request_.stacks && !wants_more_; }

  [[gnu::flatten]] void visit_plain(const SampleRun& run, std::uint64_t number) override {
    if (wanted_[run.attr] == 0) return;
    for (const PlainSample& sample : run.samples) {
      const Moment moment = contents_.moment_of(sample.time, number++);
      const Locator::Task task = locator_.task_of(run.pid, run.tid, moment);
      add_to_batch({RuntimeAddress{sample.ip}, moment, task.process, cpu_mode_of(run.misc), true},
                   {.time = sample.time,
                    .weight = sample.weight,
                    .thread = task.thread,
                    .event = static_cast<EventId>(run.attr),
                    .core = core_id_of(sample.cpu)});
    }
  }

  // Locating a batch at a time lets its cache misses overlap.
  [[gnu::noinline]] void flush() {
    const std::span<Sample> samples = std::span(batch_).first(std::exchange(batch_size_, 0));
    for (std::size_t index = 0; index < samples.size(); ++index) {
      const Pc& pc = pcs_[index];
      if (!pc.is_known) continue;
      samples[index].location = locator_.locate(pc.process, pc.mode, pc.address, pc.moment);
      hot_images_.observe(samples[index].location);
    }
    if (request_.details) {
      for (std::size_t index = 0; index < samples.size(); ++index)
        sink_.detailed_sample(samples[index], details_[index]);
    } else {
      sink_.sample_batch(samples);
    }
    locator_.grow_with_locations();
  }

  void finish() {
    flush();
    if (branches_) branches_->finish();
    const EventId waits = contents_.waits.event;
    if (waits == EventId::none || wanted_[value_of(waits)] == 0) return;
    for (const auto& [since, number, length] : contents_.waits.unsampled()) {
      sink_.sample({.time = since.time,
                    .weight = length,
                    .thread = locator_.task_of(since.pid, since.tid, moment_of(since, number)).thread,
                    .event = waits,
                    .core = core_id_of(since.cpu)});
    }
  }

  std::uint64_t damaged_stacks() const { return damaged_stacks_; }

 private:
  // A sample's PC before it is located.
  struct Pc {
    RuntimeAddress address{};
    Moment moment = 0;
    ProcessId process{};
    CpuMode mode{};
    bool is_known = false;
  };

  Moment moment_of(const RecordContext& context, std::uint64_t number) const {
    return contents_.moment_of(context.time, number);
  }

  [[gnu::always_inline]] void add_to_batch(const Pc& pc, const Sample& sample) {
    locator_.prefetch(pc.process, pc.mode, pc.address);
    pcs_[batch_size_] = pc;
    batch_[batch_size_] = sample;
    if (++batch_size_ == batch_.size()) flush();
  }

  void deliver_sample(const Record& record, std::uint64_t number) {
    const SampleHead& head = decoder_.head();
    const Moment moment = moment_of(head.context, number);
    if (request_.discontinuities && decoder_.attr().marks_context_switch()) {
      deliver_discontinuity(Discontinuity::Kind::context_switch, head.context, moment);
    }
    std::optional<StackId> stack;  // The members of a read group share it.
    for (const Hit& hit : wants_more_ ? read_more(record, number, moment) : decoder_.hits()) {
      if (wanted_[hit.attr] == 0) continue;
      const Locator::Task task = task_at(moment);
      if (request_.details) details_[batch_size_] = detail_;
      const Pc pc{RuntimeAddress{head.ip}, moment, task.process, record.cpu_mode(), decoder_.has_pc()};
      if (request_.stacks && pc.is_known && !stack) stack = callers_of(pc);
      add_to_batch(pc, {.time = head.context.time,
                        .weight = hit.weight,
                        .stack = stack.value_or(StackId::none),
                        .thread = task.thread,
                        .event = static_cast<EventId>(hit.attr),
                        .core = core_id_of(head.context.cpu)});
    }
  }

  // A guest's own pids mean nothing on the host.
  Locator::Task task_at(Moment moment) {
    const RecordContext& context = decoder_.head().context;
    return decoder_.counter().is_in_guest ? Locator::Task()
                                          : locator_.task_of(context.pid, context.tid, moment);
  }

  // Delivers the sample's branch stack, sets detail_, and returns its hits with those of derived events.
  [[gnu::noinline]] std::span<const Hit> read_more(const Record& record, std::uint64_t number,
                                                   Moment moment) {
    const SampleHead& head = decoder_.head();
    all_hits_.assign(decoder_.hits().begin(), decoder_.hits().end());
    if (const EventId waits = contents_.waits.event; waits != EventId::none) {
      if (const Nanoseconds wait = contents_.waits.wait_of(number))
        all_hits_.push_back({value_of(waits), wait});
    }
    const SampledOperation operation = contents_.precise.operation_of(decoder_);
    operation.for_each_event(head.period, [&](Derived event, std::uint64_t weight) {
      const EventId id = contents_.precise.event_of(decoder_.counter().attr, event);
      if (id != EventId::none) all_hits_.push_back({value_of(id), weight});
    });
    detail_ = operation.detail;
    if (request_.details && operation.target != 0) {
      detail_.target = locator_.locate(task_at(moment).process,
                                       operation.target >> 63 != 0 ? CpuMode::kernel : CpuMode::user,
                                       RuntimeAddress{operation.target}, moment);
    }
    if (branches_ && has_taken_branches(decoder_.attr())) {
      const Locator::Task task = task_at(moment);
      branches_->deliver(
          decoder_, record.cpu_mode(),
          {.time = head.context.time, .thread = task.thread, .core = core_id_of(head.context.cpu)},
          task.process, moment);
    }
    return all_hits_;
  }

  StackId callers_of(const Pc& pc) {
    // So that locations are numbered in the order in which the file names them.
    locator_.locate(pc.process, pc.mode, pc.address, pc.moment);
    try {
      return stacks_.callers_of(decoder_, pc.mode, pc.process, pc.moment);
    } catch (const Malformed&) {
      ++damaged_stacks_;
      return StackId::none;
    }
  }

  void read_discontinuity(const Record& record, std::uint64_t number) {
    const RecordType type = record.type;
    const bool is_switch = type == RecordType::context_switch || type == RecordType::context_switch_cpu_wide;
    if (!is_switch && type != RecordType::lost && type != RecordType::throttle) return;
    RecordContext context;
    try {
      const Counter& counter = container_.attrs.counter_of(record, container_.order);
      if (counter.is_in_guest || is_guest(record.cpu_mode())) return;
      context = parse_trailer(record, container_.attrs[counter.attr], container_.order);
      if (context.cpu == unset) context.cpu = counter.cpu;
    } catch (const Malformed&) {
      return;
    }
    // A full buffer loses the records of every thread that writes to it.
    if (type == RecordType::lost) context.tid = unset;
    if (is_switch && context.tid == unset && context.cpu == unset) return;
    deliver_discontinuity(is_switch ? Discontinuity::Kind::context_switch : Discontinuity::Kind::gap, context,
                          moment_of(context, number));
  }

  void deliver_discontinuity(Discontinuity::Kind kind, const RecordContext& context, Moment moment) {
    if (context.time == no_time) return;
    flush();
    sink_.discontinuity({kind, context.time, locator_.task_of(context.pid, context.tid, moment).thread,
                         core_id_of(context.cpu)});
  }

  const Contents& contents_;
  const Container& container_;
  Locator& locator_;
  const ReadRequest& request_;
  SampleSink& sink_;
  SampleDecoder decoder_;
  CallStacks stacks_;
  HotImages hot_images_;
  std::vector<char> wanted_;
  bool wants_more_;  // Details, or events that are no attr's.
  std::optional<BranchReader> branches_;
  std::vector<Hit> all_hits_;
  SampleDetail detail_;
  std::array<SampleDetail, samples_per_batch> details_;
  std::array<Sample, samples_per_batch> batch_;
  std::array<Pc, samples_per_batch> pcs_;
  std::size_t batch_size_ = 0;
  std::uint64_t damaged_stacks_ = 0;
};

// False, with nothing delivered, if the scan's sums cannot stand for the samples.
bool read_sums(const Contents& contents, Locator& locator, const Recording& recording,
               const ReadRequest& request, SampleSink& sink) {
  if (!request.allows_sums || !contents.sums) return false;
  std::vector<char> wanted(contents.container.attrs.size());
  for (const EventId event : request.events) {
    if (value_of(event) >= wanted.size()) return false;
    wanted[value_of(event)] = 1;
  }
  HotImages hot_images(recording, request.binaries);
  std::vector<std::pair<Locator::Place, const SampleSum*>> placed;
  for (const SampleSum& sum : *contents.sums) {
    if (wanted[sum.attr] == 0) continue;
    const std::optional<Locator::Place> place =
        locator.place_throughout(sum.pid, sum.tid, sum.mode, RuntimeAddress{sum.ip},
                                 contents.moment_of(sum.earliest, 0), contents.moment_of(sum.latest, 0));
    if (!place) return false;
    hot_images.observe_sum(place->location, sum.tally.samples);
    placed.emplace_back(*place, &sum);
  }
  for (const auto& [place, sum] : placed) {
    sink.summed_samples(
        {.location = place.location, .thread = place.thread, .event = static_cast<EventId>(sum->attr)},
        sum->tally);
  }
  return true;
}

}  // namespace

std::uint64_t read_samples(const Contents& contents, Locator& locator, Recording& recording,
                           const ReadRequest& request, const Progress& progress, SampleSink& sink) {
  std::uint64_t samples = 0;
  for (const EventId event : request.events) samples += recording.events[event].samples;
  // A trace is searched for each sample's run-time address.
  locator.start_read(samples, request.addresses || request.place_in_trace);
  if (read_sums(contents, locator, recording, request, sink)) return 0;
  SampleReader reader(contents, locator, recording, request, sink);
  walk_records(contents.container, "Counting", progress, reader);
  reader.finish();
  if (contents.spe) contents.spe->read(contents, locator, request, progress, sink);
  return reader.damaged_stacks();
}

}  // namespace corr::linuxperf
