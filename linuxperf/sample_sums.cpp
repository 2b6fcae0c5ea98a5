#include "linuxperf/sample_sums.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <map>

namespace corr::linuxperf {
namespace {

constexpr std::size_t most_sums = std::size_t{1} << 16;
constexpr std::size_t most_threads = 256;  // Each has sums of its own for the same code.
constexpr std::size_t samples_per_load = 8192;

// A thread execs or takes its name soon after it starts, often on another CPU, whose records may come much
// later in the file. So its first samples each stay alone.
constexpr Nanoseconds youth = 10'000'000;

}  // namespace

class SampleSummer::Table {
 public:
  Table() { sums.reserve(most_sums + samples_per_load); }

  void add(const Load& load) {
    for (const RecordContext& cut : load.cuts) {
      stints_.try_emplace({cut.pid, cut.tid, cut.time}, ++last_number_);
      recent_stint_of(cut.tid) = {};
    }
    for (const SampleRun& run : load.runs) add(run);
  }

  bool is_too_large() const { return sums.size() > most_sums || first_times_.size() > most_threads; }

  std::vector<SampleSum> sums;

 private:
  // A thread's time between two cuts.
  struct Stint {
    std::uint32_t pid = unset;
    std::uint32_t tid = unset;
    Nanoseconds from = no_time;
    Nanoseconds until = 0;
    std::uint64_t number = 0;

    bool holds_at(Nanoseconds time) const { return time >= from && time < until; }
  };

  // The address; then the stint's number, the attr and the CPU's mode.
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  // Cheaper than `mix`, and it spreads neighbouring addresses more evenly.
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return (key.first + key.second * 0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15 >> 32;
    }
  };

  void add(const SampleRun& run) {
    const CpuMode mode = cpu_mode_of(run.misc);
    for (auto sample = run.samples.begin(); sample != run.samples.end();) {
      const Stint stint = stint_at(run.pid, run.tid, sample->time);
      const std::uint64_t whose = stint.number << 32 | run.attr << 3 | value_of(mode);
      do {
        auto index = indexes_.find({sample->ip, whose});
        if (index == indexes_.end()) {
          index = indexes_.emplace(Key(sample->ip, whose), sums.size()).first;
          sums.push_back({sample->ip, run.pid, run.tid, run.attr, mode});
        }
        sums[index->second].add(*sample);
        ++sample;
      } while (sample != run.samples.end() && stint.holds_at(sample->time));
    }
  }

  Stint& recent_stint_of(std::uint32_t tid) { return recent_stints_[tid % recent_stints_.size()]; }

  Stint stint_at(std::uint32_t pid, std::uint32_t tid, Nanoseconds time) {
    Stint& recent = recent_stint_of(tid);
    if (recent.pid == pid && recent.tid == tid && recent.holds_at(time)) return recent;
    Nanoseconds& first = first_times_.try_emplace({pid, tid}, time).first->second;
    first = std::min(first, time);
    if (time - first < youth) return {.number = ++last_number_};
    stints_.try_emplace({pid, tid, 0}, ++last_number_);
    const auto next = stints_.upper_bound({pid, tid, time});
    const bool is_last = next == stints_.upper_bound({pid, tid, no_time});
    const auto& [start, number] = *std::prev(next);
    return recent = {pid, tid, std::max(std::get<2>(start), first + youth),
                     is_last ? no_time : std::get<2>(next->first), number};
  }

  // By pid, tid and start.
  std::map<std::tuple<std::uint32_t, std::uint32_t, Nanoseconds>, std::uint64_t> stints_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Nanoseconds> first_times_;
  std::uint64_t last_number_ = 0;
  std::array<Stint, 256> recent_stints_;
  tsl::robin_map<Key, std::uint32_t, KeyHash> indexes_;
};

SampleSummer::SampleSummer(unsigned jobs) : table_(std::make_unique<Table>()), background_(jobs) {}

SampleSummer::~SampleSummer() = default;

void SampleSummer::add(const SampleRun& run) {
  if (table_ && filling_.samples.size() + run.samples.size() > samples_per_load) hand_over();
  if (!table_) return;
  std::vector<PlainSample>& samples = filling_.samples;
  samples.reserve(std::max(samples_per_load, run.samples.size()));
  const auto first = samples.insert(samples.end(), run.samples.begin(), run.samples.end());
  filling_.runs.emplace_back(run).samples = {first, samples.end()};
}

void SampleSummer::cut(std::uint32_t pid, std::uint32_t tid, Nanoseconds time) {
  if (table_) filling_.cuts.push_back({pid, tid, time});
}

void SampleSummer::hand_over() {
  if (adding_.valid()) std::exchange(adding_, {}).get();
  if (table_->is_too_large()) return table_.reset();
  std::swap(filling_, handed_over_);
  filling_.cuts.clear();
  filling_.runs.clear();
  filling_.samples.clear();
  adding_ = background_.add([this] { table_->add(handed_over_); });
}

std::optional<std::vector<SampleSum>> SampleSummer::finish() {
  if (adding_.valid()) std::exchange(adding_, {}).get();
  if (!table_) return std::nullopt;
  table_->add(filling_);
  return std::move(std::exchange(table_, {})->sums);
}

}  // namespace corr::linuxperf
