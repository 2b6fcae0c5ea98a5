// An opened recording. Every front-end is one of these, and nothing after it knows which.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/progress.h"
#include "core/model/binaries.h"
#include "core/model/counts.h"
#include "core/model/recording.h"
#include "core/model/sample.h"
#include "core/model/trace_event.h"

namespace corr {

struct OpenOptions {
  std::optional<std::uint32_t> run;  // Default: the last that has samples.
  unsigned jobs = 0;                 // 0 uses every core. Results never depend on it.
  bool stacks = true;                // False promises that no ReadRequest will ask for stacks.
  Progress progress;
};

// What an instruction trace should look for behind a skidded sample.
enum class CauseKind { none, load, store, load_or_store, branch };

// What the command needs, so that the reader can skip the rest.
struct ReadRequest {
  std::vector<EventId> events;
  bool stacks = false;
  bool discontinuities = false;
  bool trace_events = false;
  bool details = false;  // Deliver samples that have any through SampleSink::detailed_sample.

  // Times and cores do not matter, so samples that have a PC may come through SampleSink::summed_samples.
  bool allows_sums = false;

  // Deliver samples that an instruction trace covers through SampleSink::placed_sample.
  bool place_in_trace = false;
  CauseKind cause = CauseKind::none;

  // Traced events arrive already summed, with no time, so their reader applies this range (from <= t < to).
  // The sink filters every other sample.
  Nanoseconds from = 0;
  Nanoseconds to = no_time;

  Binaries* binaries = nullptr;  // Needed to unwind stack dumps and to decode traces.

  // False lets one location stand for an instruction at whatever address each process loaded it.
  bool addresses = true;
};

// Enough to keep the memory system busy, and few enough to stay in the level 1 cache.
inline constexpr std::size_t samples_per_batch = 64;

// Called on one thread, in an order that is repeatable but not by time. Each thread's trace events do arrive
// in execution order. Ids are valid in Source::recording() when they arrive.
class SampleSink {
 public:
  virtual ~SampleSink() = default;

  virtual void sample(const Sample& sample) = 0;
  virtual void placed_sample(const Sample& placed, const TracePlacement& /*placement*/) { sample(placed); }
  virtual void detailed_sample(const Sample& detailed, const SampleDetail& /*detail*/) { sample(detailed); }
  // The samples of one event and thread at one location. `where` has only those ids.
  virtual void summed_samples(const Sample& /*where*/, const Tally& /*tally*/) {}
  // From a source that has no stacks. The sample's location made the calls, and its weight fell inside them.
  virtual void calls(const Sample& /*inside*/, LocationId /*callee*/) {}
  virtual void discontinuity(const Discontinuity& /*discontinuity*/) {}
  virtual void trace_event(const TraceEvent& /*event*/) {}

  // Several at once, so that a sink may overlap its cache misses.
  virtual void sample_batch(std::span<const Sample> samples) {
    for (const Sample& each : samples) sample(each);
  }
};

class Source {
 public:
  virtual ~Source() = default;

  // Facts, events and their totals are complete once the source is open. Reading may add threads, images,
  // locations, stacks and diagnostics.
  Recording& recording() { return recording_; }
  const Recording& recording() const { return recording_; }

  // May be called any number of times; a repeated read counts no diagnostic twice.
  virtual void read(const ReadRequest& request, SampleSink& sink) = 0;

  // Fills Recording::statistics with figures that cost too much to gather on opening.
  virtual void gather_statistics(Binaries& /*binaries*/) {}

 private:
  Recording recording_;
};

}  // namespace corr
