#include "linuxperf/precise/branch_reader.h"

#include <algorithm>

#include "core/base/error.h"
#include "linuxperf/record_walk.h"

namespace corr::linuxperf {
namespace {

constexpr std::size_t max_remembered_instructions = std::size_t{1} << 24;

// Calls visit(item, copies) for each distinct item. The entries of one stack are far from independent, and
// delivering equal ones together lets the uncertainty of a count allow for that.
template <typename Item, typename Visit>
void for_each_distinct(std::vector<Item>& items, const Visit& visit) {
  std::ranges::sort(items);
  for (auto first = items.begin(); first != items.end();) {
    const auto end = std::upper_bound(first, items.end(), *first);
    visit(*first, static_cast<std::uint64_t>(end - first));
    first = end;
  }
}

}  // namespace

BranchReader::BranchReader(const Contents& contents, Locator& locator, Recording& recording,
                           const ReadRequest& request, SampleSink& sink)
    : contents_(contents),
      locator_(locator),
      recording_(recording),
      request_(request),
      sink_(sink),
      is_wanted_(recording.events.size()) {
  for (const EventId event : request.events) is_wanted_.at(value_of(event)) = 1;
}

EventId BranchReader::wanted(const SampleDecoder& sample, Derived event) const {
  const EventId id = contents_.precise.event_of(sample.counter().attr, event);
  return id != EventId::none && is_wanted_[value_of(id)] != 0 ? id : EventId::none;
}

LocationId BranchReader::locate(const Space& space, std::uint64_t address) {
  const Architecture architecture = recording_.facts.architecture;
  const bool is_32_bit = architecture == Architecture::x86 || architecture == Architecture::arm;
  const bool is_kernel =
      address >> 63 != 0 ||
      (is_32_bit && address >> 30 == 3 &&
       locator_.peek(space.process, RuntimeAddress{address}, space.moment).image == ImageId::none);
  const CpuMode mode = is_guest(space.mode) ? space.mode : is_kernel ? CpuMode::kernel : CpuMode::user;
  return locator_.locate(space.process, mode, RuntimeAddress{address}, space.moment);
}

void BranchReader::deliver(const SampleDecoder& sample, CpuMode mode, const Sample& owner, ProcessId process,
                           Moment moment) {
  const EventId taken = wanted(sample, Derived::taken);
  const EventId missed = wanted(sample, Derived::taken_miss);
  const EventId executed = wanted(sample, Derived::executed);
  branches_.clear();
  runs_.clear();
  const auto add_branch = [&](const TakenBranch& branch) {
    if (taken != EventId::none || (missed != EventId::none && branch.is_mispredicted))
      branches_.push_back(branch);
  };
  const auto add_run = [&](const StraightRun& run) {
    if (executed != EventId::none) runs_.push_back(run);
  };
  walk_branch_stack(taken_branches_of(sample), sample.attr(), contents_.container.order, add_branch, add_run);

  const Space space{process, mode, moment};
  Sample seen = owner;
  for_each_distinct(branches_, [&](const TakenBranch& branch, std::uint64_t copies) {
    seen.weight = copies;
    seen.location = locate(space, branch.source);
    const bool has_target = request_.details && branch.target != 0;
    const SampleDetail detail{.target = has_target ? locate(space, branch.target) : LocationId::none};
    for (const EventId event : {taken, branch.is_mispredicted ? missed : EventId::none}) {
      if (event == EventId::none) continue;
      seen.event = event;
      has_target ? sink_.detailed_sample(seen, detail) : sink_.sample(seen);
    }
  });
  seen.event = executed;
  for_each_distinct(runs_, [&](const StraightRun& run, std::uint64_t copies) {
    seen.weight = copies;
    deliver_run(space, run, seen);
  });
}

void BranchReader::deliver_run(const Space& space, const StraightRun& run, Sample sample) {
  if (remembered_ > max_remembered_instructions) {
    instructions_.clear();
    remembered_ = 0;
  }
  const auto [entry, is_new] = instructions_.try_emplace({locate(space, run.first), locate(space, run.last)});
  if (is_new) {
    entry.value() = find_instructions(space, run);
    remembered_ += entry->second.locations.size() + 1;
  }
  const Instructions& instructions = entry->second;
  if (instructions.locations.empty()) impossible_runs_ += sample.weight;
  if (instructions.lacks_code) runs_without_code_ += sample.weight;
  executed_[sample.event] += sample.weight * instructions.locations.size();
  for (const LocationId location : instructions.locations) {
    sample.location = location;
    sink_.sample(sample);
  }
}

BranchReader::Instructions BranchReader::find_instructions(const Space& space, const StraightRun& run) {
  const Location first = recording_.locations[locate(space, run.first)];
  const Location last = recording_.locations[locate(space, run.last)];
  if (first.image != last.image || value_of(last.offset) - value_of(first.offset) != run.last - run.first)
    return {};
  std::optional<std::vector<FileOffset>> offsets;
  if (request_.binaries != nullptr) offsets = request_.binaries->straight_run(first, last.offset);
  Instructions found{.lacks_code = !offsets};
  if (!offsets) {
    const auto& known = known_instructions();
    offsets.emplace();
    for (auto each = known.lower_bound({first.image, first.offset});
         each != known.end() && *each <= std::pair(last.image, last.offset); ++each)
      offsets->push_back(each->second);
  }
  for (const FileOffset offset : *offsets)
    found.locations.push_back(locate(space, run.first + (value_of(offset) - value_of(first.offset))));
  return found;
}

// Without the code, an instruction is known only where some branch came from it or led to it. It must count
// in every run that passes it, so the first run without code has the whole file searched.
const std::set<std::pair<ImageId, FileOffset>>& BranchReader::known_instructions() {
  if (known_instructions_) return *known_instructions_;
  auto& known = known_instructions_.emplace();
  std::vector<char> is_known;  // By location.
  SampleDecoder decoder(contents_.container);
  for_each_record(contents_.container, [&](const Record& record, std::uint64_t number) {
    if (record.type != RecordType::sample) return;
    try {
      decoder.decode(record);
    } catch (const Malformed&) {
      return;
    }
    const RecordContext& context = decoder.head().context;
    const Moment moment = contents_.moment_of(context.time, number);
    const ProcessId process = decoder.counter().is_in_guest
                                  ? ProcessId::none
                                  : contents_.history.process_at(context.pid, moment).value;
    const auto add_ends = [&](const StraightRun& run) {
      for (const std::uint64_t address : {run.first, run.last}) {
        const LocationId id = locate({process, record.cpu_mode(), moment}, address);
        is_known.resize(recording_.locations.size());
        if (std::exchange(is_known[value_of(id)], 1) == 0)
          known.emplace(recording_.locations[id].image, recording_.locations[id].offset);
      }
    };
    walk_branch_stack(
        taken_branches_of(decoder), decoder.attr(), contents_.container.order, [](const TakenBranch&) {},
        add_ends);
  });
  return known;
}

void BranchReader::finish() {
  for (const auto& [id, total] : executed_) {
    if (total > 0) recording_.events[id].samples = recording_.events[id].weight = total;
  }
  recording_.diagnostics.add_once(
      Severity::note, "impossible_branch_runs",
      "EXECUTED leaves out pairs of branches between which the code cannot have run straight",
      impossible_runs_);
  recording_.diagnostics.add_once(
      Severity::warning, "branch_runs_without_code",
      "where a binary is missing, EXECUTED counts only the sources and targets of branches, so the totals of "
      "lines and functions are low; name the binaries with --symbols",
      runs_without_code_);
}

}  // namespace corr::linuxperf
