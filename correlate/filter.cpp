#include "correlate/filter.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/model/wildcard.h"

namespace corr {
namespace {

template <typename Number>
bool is_listed(const std::vector<Number>& wanted, const std::optional<Number>& value) {
  return wanted.empty() || (value && std::ranges::find(wanted, *value) != wanted.end());
}

bool is_named(const std::vector<std::string>& patterns, std::string_view name, Platform platform) {
  // Linux keeps only the start of a name.
  constexpr std::size_t longest_linux_name = 15;
  const bool may_be_cut = platform == Platform::gnu_linux && name.size() == longest_linux_name;
  const auto matches = [&](const std::string& pattern) {
    return matches_wildcard(to_lower(pattern), to_lower(name)) ||
           (may_be_cut && to_lower(pattern).starts_with(to_lower(name)));
  };
  return patterns.empty() || std::ranges::any_of(patterns, matches);
}

}  // namespace

bool selects_thread(const Filter& filter, const Recording& recording, ThreadId id) {
  const Thread& thread = recording.thread_of(id);
  if (!is_named(filter.threads, thread.name, recording.facts.platform)) return false;
  if (!filter.chooses_processes()) {
    // A sample that names no process may well be the target's.
    return filter.all_processes || !recording.target_pid || !thread.pid || thread.pid == recording.target_pid;
  }
  return is_listed(filter.pids, thread.pid) && is_listed(filter.tids, thread.tid) &&
         is_named(filter.processes, thread.process, recording.facts.platform);
}

bool selects_image(const Filter& filter, const Recording& recording, ImageId id) {
  if (filter.images.empty()) return true;
  if (!recording.images.contains(id)) return false;
  const Image& image = recording.images[id];
  return std::ranges::any_of(filter.images, [&](const std::string& wanted) {
    return wanted == image.path || equals_ignoring_case(wanted, image.name());
  });
}

std::uint64_t keep_selected_images(EventCounts& event, const Filter& filter, const Recording& recording) {
  if (filter.images.empty()) return 0;
  IdVector<ImageId, char> selected;
  for (const Image& image : recording.images) {
    selected.add(static_cast<char>(selects_image(filter, recording, recording.images.id_of(image))));
  }
  return keep_selected_code(event, [&](LocationId location) {
    const ImageId image = recording.locations[location].image;
    return selected.contains(image) && selected[image] != 0;
  });
}

std::uint64_t keep_selected_code(EventCounts& event, const std::function<bool(LocationId)>& is_selected) {
  // A pair does not say where inside the call its counts fell.
  event.calls.clear();
  std::erase_if(event.counts, [&](const Count& count) { return !is_selected(count.key.location); });
  const Totals all = event.totals;
  settle_totals(event, {});
  const Totals& kept = event.totals;
  event.outside_images += {.samples = all.samples - kept.samples,
                           .weight = all.weight - kept.weight,
                           .direct = all.direct - kept.direct,
                           .joined = all.joined - kept.joined,
                           .unattributed = all.unattributed,
                           .unattributed_weight = all.unattributed_weight};
  return all.samples - kept.samples;
}

bool selects_time(const Filter& filter, const Recording& recording, Nanoseconds time) {
  if (!filter.from && !filter.to) return true;
  const TimeRange range = selected_times(filter, recording);
  return range.from <= time && time < range.to;
}

TimeRange selected_times(const Filter& filter, const Recording& recording) {
  const Nanoseconds origin = recording.facts.time_origin;
  const auto absolute = [&](Nanoseconds offset) { return origin + std::min(offset, no_time - origin); };
  return {.from = filter.from.value_or(0) > 0 ? absolute(*filter.from) : 0,
          .to = filter.to ? absolute(*filter.to) : no_time};
}

}  // namespace corr
