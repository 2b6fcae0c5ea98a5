// Everything about one run except its samples: the tables that their ids point into.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <set>
#include "core/model/diagnostics.h"
#include "core/model/event.h"
#include "core/model/image.h"
#include "core/model/intervals.h"
#include "core/model/stacks.h"
#include "core/model/symbol.h"

namespace corr {

enum class Platform { unknown, apple, gnu_linux };
enum class CoreKind { unknown, performance, efficiency, super };

std::string_view name_of(Platform platform);  // "apple", "linux"
std::string_view name_of(CoreKind kind);

// One life of one thread: a recycled tid, or an exec, starts another.
struct Thread {
  std::optional<std::uint32_t> pid;
  std::optional<std::uint64_t> tid;
  std::string name;
  std::string process;
};

// Of the recorded program and the children that it waited for.
struct RunTimes {
  Nanoseconds user = 0;
  Nanoseconds kernel = 0;
  Nanoseconds wall = 0;
};

// Empty strings mean unknown. Host and device names and environment variables are never kept.
struct Facts {
  std::string format;  // "perf.data", "xctrace XML", ...
  Platform platform = Platform::unknown;
  Architecture architecture = Architecture::unknown;
  std::string cpu;
  std::optional<std::uint32_t> core_count;
  std::string os_version;  // The kernel release on Linux.
  std::string recorder;    // "perf 6.1", "Instruments 16.0 (17E192)"
  std::string
      host_digest;  // hex(stable_hash(host name or device id)): tells hosts apart without naming them.

  Nanoseconds time_origin = 0;
  Nanoseconds duration = 0;
  std::optional<std::int64_t> wall_clock_start;  // Nanoseconds since the Unix epoch at time_origin.
  std::optional<std::int64_t> file_modified;     // Seconds since the Unix epoch.
  std::optional<RunTimes> times;  // Kept by `corr record` for a program that it ran to its end.
};

struct Run {
  std::uint32_t number = 1;
  std::string description;
  std::optional<std::uint64_t> samples;  // Absent when the run was not read.
};

// A figure that only some recordings have, which `corr info` shows under its section.
struct Statistic {
  std::string section;  // snake_case
  std::string name;
  std::uint64_t value = 0;
};

struct Recording {
  std::string name;  // The input as the user gave it.
  Facts facts;
  std::vector<Run> runs;  // Empty for a format that has no runs.
  std::optional<std::uint32_t> run;
  std::optional<std::uint32_t> target_pid;  // The launched or attached process, if the recording names one.

  IdVector<EventId, Event> events;
  IdVector<ThreadId, Thread> threads;
  IdVector<ImageId, Image> images;
  IdVector<LocationId, Location> locations;  // Two ids may hold equal locations.
  StackTable stacks;
  IdVector<DetailId, SampleDetail> details;  // Those that counts were asked to keep.
  std::map<CoreId, CoreKind> core_kinds;

  // Names that came with the recording, possibly mangled. A matching binary takes precedence.
  std::unordered_map<LocationId, Symbol> recorded_symbols;

  // Callers of which the function is known, but not the call. They stand at its start, and get no line.
  std::set<LocationId> function_only;

  std::vector<Signpost> signposts;  // In order of their starts.
  Metrics metrics;

  std::vector<Statistic> statistics;
  Diagnostics diagnostics;

  // Makes the name unique by appending #2, #3 and so on. Throws Malformed past max_events.
  EventId add_event(Event event);
  static constexpr std::size_t max_events = 16384;

  CoreKind kind_of(CoreId core) const;
  const Thread& thread_of(ThreadId id) const;  // For `none`, one of which nothing is known.

  // Whether having no samples is a true zero: each occurrence would have been sampled, and none was left out.
  bool never_fired(EventId id) const;
};

}  // namespace corr
