#include "correlate/inventory.h"

#include <algorithm>

namespace corr {
namespace {

class InventoryTaker final : public SampleSink {
 public:
  InventoryTaker(const Recording& recording, const Filter& filter) : recording_(recording), filter_(filter) {
    inventory_.recording = &recording;
    for (Event event : recording.events) {
      event.samples = event.weight = event.samples_without_pc = 0;
      inventory_.events.push_back(std::move(event));
    }
  }

  void sample(const Sample& sample) override {
    if (!selects_time(filter_, recording_, sample.time)) return;
    add(sample.event, {.location = sample.location, .thread = sample.thread, .core = sample.core},
        {.samples = 1, .weight = sample.weight});
  }

  void add(EventId id, const CountKey& key, const Tally& tally) {
    const bool has_pc = key.location != LocationId::none;
    const ImageId image = has_pc ? recording_.locations[key.location].image : ImageId::none;
    if (!selects_thread(filter_, recording_, key.thread) || !selects_image(filter_, recording_, image))
      return;
    Event& event = inventory_.events[value_of(id)];
    event.samples += tally.samples;
    event.weight += tally.weight;
    event.samples_without_pc += has_pc ? tally.joined_samples : tally.samples;
    if (event.kind == EventKind::reading) return;
    if (key.thread != ThreadId::none) add_at(by_thread_, value_of(key.thread), tally.samples);
    if (image != ImageId::none) add_at(by_image_, value_of(image), tally.samples);
    const CoreKind kind = recording_.kind_of(key.core);
    if (kind != CoreKind::unknown) inventory_.samples_by_core_kind[kind] += tally.samples;
  }

  Inventory finish() && {
    std::map<std::pair<std::optional<std::uint32_t>, std::string>, SampledProcess> processes;
    for (std::size_t i = 0; i < by_thread_.size(); ++i) {
      if (by_thread_[i] == 0) continue;
      const Thread& thread = recording_.threads[static_cast<ThreadId>(i)];
      SampledProcess& process =
          processes.try_emplace({thread.pid, thread.process}, SampledProcess{thread.pid, thread.process})
              .first->second;
      ++process.threads;
      process.samples += by_thread_[i];
    }
    for (auto& [key, process] : processes) inventory_.processes.push_back(std::move(process));
    for (std::size_t i = 0; i < by_image_.size(); ++i) {
      if (by_image_[i] > 0) inventory_.images.push_back({static_cast<ImageId>(i), by_image_[i]});
    }
    std::ranges::stable_sort(inventory_.processes, std::greater(), &SampledProcess::samples);
    std::ranges::stable_sort(inventory_.images, std::greater(), &SampledImage::samples);
    return std::move(inventory_);
  }

 private:
  static void add_at(std::vector<std::uint64_t>& counts, std::size_t index, std::uint64_t samples) {
    if (index >= counts.size()) counts.resize(index + 1);
    counts[index] += samples;
  }

  const Recording& recording_;
  const Filter& filter_;
  Inventory inventory_;
  std::vector<std::uint64_t> by_thread_;
  std::vector<std::uint64_t> by_image_;
};

}  // namespace

Inventory take_inventory(Source& source, const Filter& filter, Binaries& binaries) {
  const Recording& recording = source.recording();
  ReadRequest request{.binaries = &binaries};
  for (const Event& event : recording.events) {
    if (event.kind != EventKind::traced) request.events.push_back(recording.events.id_of(event));
  }
  InventoryTaker taker(recording, filter);
  source.read(request, taker);
  source.gather_statistics(binaries);
  Inventory inventory = std::move(taker).finish();
  for (const Event& event : recording.events) {
    if (event.kind == EventKind::traced) inventory.events[value_of(recording.events.id_of(event))] = event;
  }
  return inventory;
}

Inventory take_inventory(const Profile& snapshot, const Filter& filter) {
  InventoryTaker taker(snapshot.recording, filter);
  for (std::size_t i = 0; i < snapshot.events.size(); ++i) {
    const EventCounts& event = snapshot.events[i];
    for (const Count& count : event.counts) taker.add(static_cast<EventId>(i), count.key, count.tally);
    taker.add(static_cast<EventId>(i), {},
              {.samples = event.totals.unattributed, .weight = event.totals.unattributed_weight});
  }
  return std::move(taker).finish();
}

}  // namespace corr
