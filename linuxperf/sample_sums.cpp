#include "linuxperf/sample_sums.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <map>

namespace corr::linuxperf {
namespace {

constexpr std::size_t most_sums = std::size_t{1} << 16;
constexpr std::size_t samples_per_load = 8192;

}  // namespace

class SampleSummer::Table {
 public:
  void add(const Load& load) {
    for (const RecordContext& cut : load.cuts) {
      stints_.try_emplace({cut.pid, cut.tid, cut.time}, stints_.size());
      recent_stint_of(cut.tid) = {};
    }
    for (const PlainSample& sample : load.samples) {
      SampleSum& sum = sum_of(sample);
      sum.earliest = std::min(sum.earliest, sample.context.time);
      sum.latest = std::max(sum.latest, sample.context.time);
      sum.tally.add_sample(sample.weight);
    }
  }

  std::vector<SampleSum> sums;

 private:
  // A thread's time between two cuts.
  struct Stint {
    std::uint32_t pid = unset;
    std::uint32_t tid = unset;
    Nanoseconds from = no_time;
    Nanoseconds until = 0;
    std::uint64_t number = 0;
  };

  // The address; then the stint's number, the attr and the CPU's mode.
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  struct KeyHash {
    std::size_t operator()(const Key& key) const { return mix(key.first + key.second * 0x9e3779b97f4a7c15); }
  };

  Stint& recent_stint_of(std::uint32_t tid) { return recent_stints_[tid % recent_stints_.size()]; }

  [[gnu::always_inline]] SampleSum& sum_of(const PlainSample& sample) {
    const auto& [pid, tid, time, cpu] = sample.context;
    Stint& stint = recent_stint_of(tid);
    if (stint.tid != tid || stint.pid != pid || time < stint.from || time >= stint.until)
      stint = look_up_stint(pid, tid, time);
    const CpuMode mode = cpu_mode_of(sample.misc);
    const Key key(sample.ip, stint.number << 32 | sample.attr << 3 | value_of(mode));
    if (const auto known = indexes_.find(key); known != indexes_.end()) return sums[known->second];
    indexes_.emplace(key, sums.size());
    return sums.emplace_back(SampleSum{sample.ip, pid, tid, sample.attr, mode});
  }

  Stint look_up_stint(std::uint32_t pid, std::uint32_t tid, Nanoseconds time) {
    stints_.try_emplace({pid, tid, 0}, stints_.size());
    const auto next = stints_.upper_bound({pid, tid, time});
    const bool is_last = next == stints_.upper_bound({pid, tid, no_time});
    const auto& [start, number] = *std::prev(next);
    return {pid, tid, std::get<2>(start), is_last ? no_time : std::get<2>(next->first), number};
  }

  // By pid, tid and start.
  std::map<std::tuple<std::uint32_t, std::uint32_t, Nanoseconds>, std::uint64_t> stints_;
  std::array<Stint, 256> recent_stints_;
  tsl::robin_map<Key, std::uint32_t, KeyHash> indexes_;
};

SampleSummer::SampleSummer(unsigned jobs) : table_(std::make_unique<Table>()), background_(jobs) {}

SampleSummer::~SampleSummer() = default;

void SampleSummer::add(std::span<const PlainSample> samples) {
  if (!table_) return;
  filling_.samples.reserve(samples_per_load);
  filling_.samples.insert(filling_.samples.end(), samples.begin(), samples.end());
  if (filling_.samples.size() + samples_per_batch > samples_per_load) hand_over();
}

void SampleSummer::cut(std::uint32_t pid, std::uint32_t tid, Nanoseconds time) {
  if (table_) filling_.cuts.push_back({pid, tid, time});
}

void SampleSummer::hand_over() {
  if (adding_.valid()) std::exchange(adding_, {}).get();
  if (table_->sums.size() > most_sums) return table_.reset();
  std::swap(filling_, handed_over_);
  filling_.cuts.clear();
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
