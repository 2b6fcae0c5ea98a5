#include "correlate/collect.h"

#include <algorithm>

#include "core/base/hash.h"
#include "core/base/parallel.h"
#include "core/model/causes.h"
#include "correlate/signpost_times.h"

namespace corr {
namespace {

bool can_be_joined(const Event& event, const JoinOptions& options) {
  // A timer never fires where a thread waits.
  if (options.rule == JoinRule::trace || event.is_wait()) return false;
  if (event.kind != EventKind::overflow && event.kind != EventKind::reading) return false;
  return options.ignore_pc || event.samples_without_pc > 0;
}

// Timers; failing those, cycle samples, which also arrive whatever the code is doing.
std::vector<EventId> clock_events(const Recording& recording) {
  std::vector<EventId> timers;
  std::vector<EventId> cycles;
  for (const Event& event : recording.events) {
    if (event.samples == event.samples_without_pc) continue;
    if (event.kind == EventKind::timer) timers.push_back(recording.events.id_of(event));
    if (event.kind == EventKind::overflow &&
        std::ranges::count(portable_names_of(event.name), "CYCLES") > 0) {
      cycles.push_back(recording.events.id_of(event));
    }
  }
  return timers.empty() ? cycles : timers;
}

bool is_in_kernel(LocationId location, const Recording& recording) {
  const ImageId image = recording.locations[location].image;
  if (image == ImageId::none) return false;
  return recording.images[image].kind == ImageKind::kernel ||
         recording.images[image].kind == ImageKind::kernel_module;
}

// A page fault is raised in user code and then handled in the kernel, where the timer would lay the blame.
bool are_in_user_code(const ByThread<Pmi>& threads, const Recording& recording) {
  std::uint64_t in_user_code = 0;
  std::uint64_t in_kernel = 0;
  for (const std::vector<Pmi>& pmis : threads) {
    for (const Pmi& pmi : pmis) {
      if (pmi.hidden != LocationId::none) ++(is_in_kernel(pmi.hidden, recording) ? in_kernel : in_user_code);
    }
  }
  return in_user_code > 50 * in_kernel;
}

template <typename Item>
std::vector<Item>& list_of(ByThread<Item>& lists, ThreadId thread) {
  const std::size_t index = static_cast<std::uint32_t>(value_of(thread) + 1);
  if (index >= lists.size()) lists.resize(index + 1);
  return lists[index];
}

// Gives each distinct detail one id, once the parts that were not asked for are cleared.
class DetailIds {
 public:
  DetailIds(Recording& recording, const DetailParts& parts) : recording_(recording), parts_(parts) {}

  DetailId of(const SampleDetail& detail) {
    SampleDetail kept = parts_.data_addresses ? detail : SampleDetail();
    if (parts_.levels) kept.level = detail.level;
    kept.target = parts_.targets ? detail.target : LocationId::none;
    const auto [entry, is_new] = ids_.try_emplace(kept);
    if (is_new) entry.value() = recording_.details.add(kept);
    return entry->second;
  }

 private:
  struct Hash {
    std::size_t operator()(const SampleDetail& detail) const {
      return mix(detail.data_address, std::uint64_t{value_of(detail.target)} << 8 | value_of(detail.level));
    }
  };

  Recording& recording_;
  DetailParts parts_;
  tsl::robin_map<SampleDetail, DetailId, Hash> ids_;
};

class Collector final : public SampleSink {
 public:
  Collector(Recording& recording, std::span<const EventChoice> choices, const CountRequest& request)
      : recording_(recording),
        request_(request),
        times_(selected_times(request.filter, recording)),
        has_time_filter_(times_.from != 0 || times_.to != no_time),
        signposts_(request.filter.signposts, recording),
        details_(recording, request.dimensions.details),
        routes_(recording.events.size()) {
    collection_.events.reserve(choices.size());
    for (const EventChoice& choice : choices) route_choice(choice);
    if (std::ranges::any_of(collection_.events, &CollectedEvent::is_joinable)) route_clocks();
    find_clocks(choices);
  }

  ReadRequest read_request() const {
    ReadRequest read{.stacks = request_.dimensions.stacks,
                     .discontinuities = !collection_.time_tables.empty(),
                     .details = request_.dimensions.details.any(),
                     .from = times_.from,
                     .to = times_.to,
                     .binaries = request_.binaries,
                     .addresses = request_.dimensions.addresses || !collection_.time_tables.empty()};
    read.allows_sums = !read.stacks && !read.details && !request_.dimensions.cores &&
                       request_.dimensions.time_slot == 0 && !has_time_filter_ &&
                       request_.filter.signposts.empty() &&
                       std::ranges::none_of(collection_.events, &CollectedEvent::is_joinable);
    for (std::size_t event = 0; event < routes_.size(); ++event) {
      const Route& route = routes_[event];
      if (!route.targets.empty() || route.table != nullptr)
        read.events.push_back(static_cast<EventId>(event));
    }
    return read;
  }

  void sample(const Sample& sample) override {
    const Route& route = routes_[value_of(sample.event)];
    if (route.table != nullptr) hold_time_sample(*route.table, sample);
    if (route.targets.empty() || !admits(route, sample)) return;
    for (CollectedEvent* target : route.targets) {
      if (route.is_joinable && (sample.location == LocationId::none || request_.join.ignore_pc)) {
        hold_pmi(*target, route, sample);
      } else if (sample.location == LocationId::none) {
        count_unlocated(*target, route, sample);
      } else {
        count_located(*target, route, sample);
      }
    }
  }

  void sample_batch(std::span<const Sample> samples) override {
    if (!collection_.events.empty()) collection_.events.front().fold.prefetch(samples);
    for (const Sample& each : samples) sample(each);
  }

  void summed_samples(const Sample& where, const Tally& tally) override {
    if (!is_selected(where.thread)) {
      other_threads_ += tally.samples;
      return;
    }
    for (CollectedEvent* target : routes_[value_of(where.event)].targets)
      target->fold.tally_of(where) += tally;
  }

  void detailed_sample(const Sample& detailed, const SampleDetail& detail) override {
    if (detailed.location == LocationId::none) return sample(detailed);
    const Route& route = routes_[value_of(detailed.event)];
    if (route.table != nullptr) hold_time_sample(*route.table, detailed);
    if (route.targets.empty() || !admits(route, detailed)) return;
    for (CollectedEvent* target : route.targets)
      add_to(target->fold.tally_of(detailed, details_.of(detail)), route, detailed);
  }

  void placed_sample(const Sample& placed, const TracePlacement& placement) override {
    Sample moved = placed;
    if (placement.cause != LocationId::none) moved.location = placement.cause;
    if (moved.location == LocationId::none) return sample(moved);
    const Route& route = routes_[value_of(placed.event)];
    if (!admits(route, moved)) return;
    for (CollectedEvent* target : route.targets) {
      Tally& tally = count_located(*target, route, moved);
      ++tally.joined_samples;
      tally.joined_weight += moved.weight;
      Placements& placements = target->placements;
      ++(placement.method == TracePlacement::Method::time ? placements.by_time : placements.by_branch);
      if (placement.cause != LocationId::none) ++placements.with_cause;
    }
  }

  void calls(const Sample& inside, LocationId callee) override {
    if (!is_selected(inside.thread)) return;
    for (CollectedEvent* target : routes_[value_of(inside.event)].targets)
      target->calls.push_back({inside.location, callee, {.samples = inside.weight, .weight = inside.weight}});
  }

  void discontinuity(const Discontinuity& discontinuity) override {
    collection_.discontinuities.push_back(discontinuity);
  }

  Collection finish() {
    const bool chose_threads = request_.filter.chooses_threads();
    recording_.diagnostics.add(Severity::note, chose_threads ? "filtered_by_thread" : "other_processes",
                               chose_threads ? "samples of other threads and processes were left out"
                                             : "samples of processes other than the target were left out; "
                                               "--all-processes counts them",
                               other_threads_);
    recording_.diagnostics.add(Severity::note, "filtered_by_time",
                               "samples outside --from and --to were left out", other_times_);
    recording_.diagnostics.add(Severity::note, "filtered_by_signpost",
                               "samples outside the --signpost intervals were left out", outside_signposts_);
    for (CollectedEvent& event : collection_.events) {
      parallel_for(event.pmis.size(), request_.jobs, [&](std::size_t i) { sort_by_time(event.pmis[i]); });
    }
    if (request_.join.ignore_pc && !collection_.events.empty() &&
        are_in_user_code(collection_.events.front().pmis, recording_)) {
      drop_kernel_time_samples();
    }
    for (TimeTable& table : collection_.time_tables) {
      parallel_for(table.samples.size(), request_.jobs,
                   [&](std::size_t i) { sort_by_time(table.samples[i], recording_); });
    }
    return std::move(collection_);
  }

 private:
  // Where one native event's samples go.
  struct Route {
    std::vector<CollectedEvent*> targets;
    TimeTable* table = nullptr;
    bool is_joinable = false;
    bool is_traced = false;
    bool is_sampled = true;
    bool is_summed = false;

    std::uint64_t samples_in(const Sample& sample) const { return is_summed ? sample.weight : 1; }
  };

  enum class Selection : std::uint8_t { undecided, in, out };

  void route_choice(const EventChoice& choice) {
    collection_.events.push_back(
        {.fold = Fold(request_.dimensions, recording_.facts.time_origin, recording_.signposts)});
    CollectedEvent& target = collection_.events.back();
    for (const EventId id : choice.events) {
      const Event& event = recording_.events[id];
      Route& route = routes_[value_of(id)];
      route.targets.push_back(&target);
      route.is_joinable = can_be_joined(event, request_.join);
      route.is_traced = event.kind == EventKind::traced;
      route.is_sampled = is_sampled(event.kind);
      route.is_summed = has_summed_samples(event);
      target.is_joinable = target.is_joinable || route.is_joinable;
    }
  }

  void route_clocks() {
    const std::vector<EventId> clocks = clock_events(recording_);
    collection_.time_tables.reserve(clocks.size());
    for (const EventId id : clocks) {
      routes_[value_of(id)].table = &collection_.time_tables.emplace_back(TimeTable{.event = id});
    }
  }

  void drop_kernel_time_samples() {
    std::uint64_t dropped = 0;
    for (TimeTable& table : collection_.time_tables) {
      for (std::vector<TimeSample>& times : table.samples) {
        dropped += std::erase_if(
            times, [&](const TimeSample& time) { return is_in_kernel(time.location, recording_); });
      }
    }
    recording_.diagnostics.add_once(
        Severity::note, "kernel_time_samples",
        "time samples in the kernel were not joined to, as the hidden PCs are in user "
        "code; a recording with no PCs "
        "gets the same only from a timer that samples user code alone",
        dropped);
  }

  // An event cannot lend PCs to itself.
  void find_clocks(std::span<const EventChoice> choices) {
    for (std::size_t index = 0; index < choices.size(); ++index) {
      collection_.events[index].has_clock =
          std::ranges::any_of(collection_.time_tables, [&](const TimeTable& table) {
            return std::ranges::count(choices[index].events, table.event) == 0;
          });
    }
  }

  bool is_selected(ThreadId thread) {
    const std::size_t index = static_cast<std::uint32_t>(value_of(thread) + 1);
    if (index >= selections_.size()) selections_.resize(index + 1);
    if (selections_[index] == Selection::undecided) {
      selections_[index] =
          selects_thread(request_.filter, recording_, thread) ? Selection::in : Selection::out;
    }
    return selections_[index] == Selection::in;
  }

  bool admits(const Route& route, const Sample& sample) {
    if (!is_selected(sample.thread)) {
      other_threads_ += route.samples_in(sample);
      return false;
    }
    if (has_time_filter_ && !route.is_traced && (sample.time < times_.from || sample.time >= times_.to)) {
      other_times_ += route.samples_in(sample);
      return false;
    }
    if (!signposts_.contains(sample.time)) {
      ++outside_signposts_;
      return false;
    }
    return true;
  }

  // A partner may lie just outside the selected time range.
  void hold_time_sample(TimeTable& table, const Sample& sample) {
    if (sample.location == LocationId::none || sample.time == no_time || !is_selected(sample.thread)) return;
    const Nanoseconds window = request_.join.window;
    if (sample.time < times_.from && times_.from - sample.time > window) return;
    if (sample.time > times_.to && sample.time - times_.to > window) return;
    list_of(table.samples, sample.thread)
        .push_back({sample.time, sample.location, sample.stack, sample.core});
  }

  static void hold_pmi(CollectedEvent& target, const Route& route, const Sample& sample) {
    if (sample.time == no_time || !target.has_clock) return count_unlocated(target, route, sample);
    list_of(target.pmis, sample.thread)
        .push_back({.time = sample.time,
                    .weight = sample.weight,
                    .thread = sample.thread,
                    .hidden = sample.location,
                    .core = sample.core});
  }

  static void count_unlocated(CollectedEvent& target, const Route& route, const Sample& sample) {
    target.unlocated.samples += route.samples_in(sample);
    target.unlocated.weight += sample.weight;
  }

  static Tally& count_located(CollectedEvent& target, const Route& route, const Sample& sample) {
    return add_to(target.fold.tally_of(sample), route, sample);
  }

  static Tally& add_to(Tally& tally, const Route& route, const Sample& sample) {
    tally.samples += route.samples_in(sample);
    tally.weight += sample.weight;
    const auto weight = static_cast<double>(sample.weight);
    if (route.is_sampled) tally.variance += weight * weight;
    return tally;
  }

  Recording& recording_;
  const CountRequest& request_;
  TimeRange times_;
  bool has_time_filter_;
  SignpostTimes signposts_;
  DetailIds details_;
  std::vector<Route> routes_;
  std::vector<Selection> selections_;
  Collection collection_;
  std::uint64_t other_threads_ = 0;
  std::uint64_t other_times_ = 0;
  std::uint64_t outside_signposts_ = 0;
};

}  // namespace

Collection collect(Source& source, std::span<const EventChoice> choices, const CountRequest& request) {
  Collector collector(source.recording(), choices, request);
  ReadRequest read = collector.read_request();
  if (request.join.rule == JoinRule::trace && !choices.empty()) {
    read.place_in_trace = true;
    read.allows_sums = false;
    read.cause = cause_kind_of(describe_choice(source.recording().events, choices.front()));
  }
  source.read(read, collector);
  return collector.finish();
}

}  // namespace corr
