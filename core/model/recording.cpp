#include "core/model/recording.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace corr {
namespace {

CpuFamily cpu_family_of(const Facts& facts) {
  if (facts.architecture == Architecture::arm || facts.architecture == Architecture::arm64)
    return CpuFamily::arm;
  const std::string cpu = to_lower(facts.cpu);
  if (cpu.find("intel") != std::string::npos) return CpuFamily::intel;
  const bool is_amd = cpu.find("amd") != std::string::npos || cpu.find("hygon") != std::string::npos;
  return is_amd ? CpuFamily::amd : CpuFamily::unknown;
}

}  // namespace

std::string_view name_of(Platform platform) {
  switch (platform) {
    case Platform::apple: return "apple";
    case Platform::gnu_linux: return "linux";
    case Platform::unknown: break;
  }
  return "unknown";
}

std::string_view name_of(CoreKind kind) {
  switch (kind) {
    case CoreKind::performance: return "performance";
    case CoreKind::efficiency: return "efficiency";
    case CoreKind::super: return "super";
    case CoreKind::unknown: break;
  }
  return "unknown";
}

EventId Recording::add_event(Event event) {
  if (events.size() >= max_events)
    throw Malformed(fmt::format("has more than {} events, the limit", max_events));
  bool taken = false;
  std::uint64_t last_copy = 1;
  const std::string copy_prefix = event.name + '#';
  for (const Event& other : events) {
    taken = taken || other.name == event.name;
    if (other.name.starts_with(copy_prefix)) {
      const std::string_view number = std::string_view(other.name).substr(copy_prefix.size());
      last_copy = std::max(last_copy, parse_unsigned(number).value_or(0));
    }
  }
  if (taken) event.name = copy_prefix + std::to_string(last_copy + 1);
  if (event.cpu_family == CpuFamily::unknown) event.cpu_family = cpu_family_of(facts);
  return events.add(std::move(event));
}

bool Recording::never_fired(EventId id) const {
  const Event& event = events[id];
  if (event.has_data() || event.weight > 0 || event.is_carrier) return false;
  if (event.period != 1 && event.kind != EventKind::simulated) return false;
  // A snapshot's totals are those that its filters left.
  return std::ranges::none_of(diagnostics, [](const Diagnostic& remark) {
    return remark.code.starts_with("filtered_by_") || remark.code == "other_processes" ||
           remark.code == "sample_events_unknown";
  });
}

const Thread& Recording::thread_of(ThreadId id) const {
  static const Thread unknown;
  return threads.contains(id) ? threads[id] : unknown;
}

CoreKind Recording::kind_of(CoreId core) const {
  const auto found = core_kinds.find(core);
  return found == core_kinds.end() ? CoreKind::unknown : found->second;
}

}  // namespace corr
