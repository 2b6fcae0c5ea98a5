#include "linuxperf/sample_reader.h"

#include "base/error.h"
#include "linuxperf/call_stacks.h"

namespace corr::linuxperf {
namespace {

CoreId core_id_of(std::uint32_t cpu) {
  return cpu < value_of(CoreId::none) ? static_cast<CoreId>(cpu) : CoreId::none;
}

class SampleReader {
 public:
  SampleReader(const Contents& contents, Locator& locator, Recording& recording, const ReadRequest& request,
               SampleSink& sink)
      : contents_(contents),
        container_(contents.container),
        locator_(locator),
        request_(request),
        sink_(sink),
        decoder_(container_.attrs, container_.order),
        stacks_(locator, recording, container_.order, request.binaries),
        wanted_(recording.events.size()) {
    for (const EventId event : request.events) wanted_.at(value_of(event)) = 1;
  }

  // The scan has already counted the records that cannot be parsed.
  void visit(const Record& record, std::uint64_t number) {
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

  std::uint64_t damaged_stacks() const { return damaged_stacks_; }

 private:
  Moment moment_of(const RecordContext& context, std::uint64_t number) const {
    return contents_.is_timed ? context.time : number;
  }

  void deliver_sample(const Record& record, std::uint64_t number) {
    const SampleHead& head = decoder_.head();
    const Moment moment = moment_of(head.context, number);
    if (request_.discontinuities && marks_context_switch(decoder_.attr())) {
      deliver_discontinuity(Discontinuity::Kind::context_switch, head.context, moment);
    }
    Sample sample{.time = head.context.time, .core = core_id_of(head.context.cpu)};
    for (const Hit& hit : decoder_.hits()) {
      if (wanted_[hit.attr] == 0) continue;
      // The members of a read group share one place.
      if (sample.event == EventId::none) place(sample, record.cpu_mode(), moment);
      sample.event = static_cast<EventId>(hit.attr);
      sample.weight = hit.weight;
      sink_.sample(sample);
    }
  }

  void place(Sample& sample, CpuMode mode, Moment moment) {
    const SampleHead& head = decoder_.head();
    const Locator::Task task = locator_.task_of(head.context.pid, head.context.tid, moment);
    sample.thread = task.thread;
    if (!decoder_.attr().samples(field::ip)) return;
    sample.location = locator_.locate(task.process, mode, RuntimeAddress{head.ip}, moment);
    if (!request_.stacks) return;
    try {
      sample.stack = stacks_.callers_of(decoder_, mode, task.process, moment);
    } catch (const Malformed&) {
      ++damaged_stacks_;
    }
  }

  void read_discontinuity(const Record& record, std::uint64_t number) {
    const RecordType type = record.type;
    const bool is_switch = type == RecordType::context_switch || type == RecordType::context_switch_cpu_wide;
    if (!is_switch && type != RecordType::lost && type != RecordType::throttle) return;
    RecordContext context;
    try {
      const Counter& counter = container_.attrs.counter_of(record, container_.order);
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
  std::vector<char> wanted_;
  std::uint64_t damaged_stacks_ = 0;
};

}  // namespace

std::uint64_t read_samples(const Contents& contents, Locator& locator, Recording& recording,
                           const ReadRequest& request, const Progress& progress, SampleSink& sink) {
  SampleReader reader(contents, locator, recording, request, sink);
  for_each_record(
      contents.container, "Counting", progress,
      [&](const Record& record, std::uint64_t number, const RecordStream&) { reader.visit(record, number); });
  return reader.damaged_stacks();
}

}  // namespace corr::linuxperf
