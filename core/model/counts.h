// Samples folded into counts, with how they were attributed and how far to trust them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/event.h"
#include "core/model/event_names.h"
#include "core/model/ids.h"

namespace corr {

// Every field adds, so a row is the sum of its counts.
struct Tally {
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;
  std::uint64_t joined_samples = 0;  // The part of `samples` whose PC was inferred.
  std::uint64_t joined_weight = 0;
  // The sum of squared weights of the independent observations behind `weight`: direct samples, or distinct
  // time samples for a join. 0 for traced events.
  double variance = 0;

  Tally& operator+=(const Tally& other) {
    samples += other.samples;
    weight += other.weight;
    joined_samples += other.joined_samples;
    joined_weight += other.joined_weight;
    variance += other.variance;
    return *this;
  }
};

// A dimension that was not asked for is none.
struct CountKey {
  LocationId location = LocationId::none;
  StackId stack = StackId::none;
  ThreadId thread = ThreadId::none;
  CoreId core = CoreId::none;
  Nanoseconds time = no_time;           // The start of its time slot.
  LocationId cause = LocationId::none;  // Where a direct sample that skids probably arose.
  DetailId detail = DetailId::none;

  auto operator<=>(const CountKey&) const = default;
};

struct Count {
  CountKey key;
  Tally tally;
};

// All that was counted inside the calls from one place to one function, as Callgrind keeps in place of
// stacks.
struct CallCount {
  LocationId site = LocationId::none;
  LocationId callee = LocationId::none;  // Where the function is entered.
  Tally tally;
};

// samples = direct + joined + unattributed.
struct Totals {
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;
  std::uint64_t direct = 0;
  std::uint64_t joined = 0;
  std::uint64_t unattributed = 0;
  std::uint64_t unattributed_weight = 0;

  Totals& operator+=(const Totals& other);
};

enum class JoinRule { adaptive, nearest, any_thread, trace };
enum class Confidence { low, medium, high };

std::string_view name_of(JoinRule rule);  // As --join spells it.
std::string_view name_of(Confidence confidence);

struct JoinSummary {
  JoinRule rule = JoinRule::adaptive;
  Confidence confidence = Confidence::low;     // In the shares of functions.
  Confidence pc_confidence = Confidence::low;  // In the shares of lines and instructions.
  std::string reason;
  std::string advice;   // What to record differently; may be empty.
  std::string partner;  // The event that supplied the PCs.
  std::optional<Nanoseconds> window;
  std::uint64_t time_samples = 0;  // Distinct time samples behind the estimate.
  std::uint64_t at_causes =
      0;  // Samples counted at a likely cause. The PCs of the rest show where time went.
};

// Located samples, by how far their stacks reach. The rest end in code whose binary is missing.
struct StackReach {
  std::uint64_t samples = 0;
  std::uint64_t whole = 0;  // To the start of the thread.
  std::uint64_t cut_short = 0;
  std::uint64_t with_gaps = 0;
};

// The counts for one event name, which may stand for several native events.
struct EventCounts {
  std::string requested;
  std::vector<std::string> native;
  Fidelity fidelity = Fidelity::exact;
  EventKind kind = EventKind::overflow;
  Unit unit = Unit::events;
  std::optional<std::uint64_t> period;
  bool is_precise = false;
  std::string coverage;  // Which cores are counted, when some are not. See coverage_of.

  Totals totals;
  std::optional<JoinSummary> join;
  std::optional<StackReach> stacks;  // Set last, once the counts are filtered and named.
  std::vector<Count> counts;         // Located samples only; each key once, in key order.
  std::vector<CallCount> calls;      // Only when stacks were asked for. Recursive calls are left out.
  Totals outside_images;  // What an image filter left out. With `totals`, all that the counter counted.

  // Adds other native events, or the same event from another recording. Ids must be in the same tables.
  void merge(const EventCounts& other);
};

// Sorts by key and adds up equal keys.
void normalise(std::vector<Count>& counts);

// Sets the totals from the counts and from the samples and weight of `unlocated`. A join that located none of
// the counts is dropped.
void settle_totals(EventCounts& event, const Totals& unlocated);

// Whether each sample of the event stands for `weight` samples: exact counts arrive already summed, and
// so do the equal entries of one branch stack.
inline bool has_summed_samples(const Event& event) {
  return (!is_sampled(event.kind) || event.kind == EventKind::relative) && event.unit == Unit::events;
}

// The least share of the run in which one of the event's counters was counting.
double counted_share_of(const EventCounts& event, const IdVector<EventId, Event>& events);

// Empty counts that describe the chosen events.
EventCounts describe_choice(const IdVector<EventId, Event>& events, const EventChoice& choice);

}  // namespace corr
