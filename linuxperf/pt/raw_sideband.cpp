#include "linuxperf/pt/raw_sideband.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "linuxperf/aux_records.h"

namespace corr::linuxperf::pt {
namespace {

constexpr std::endian sideband_order = std::endian::little;

// Known only for the records whose own fields have one size.
std::optional<std::size_t> trailer_size_of(const Record& record) {
  switch (record.type) {
    case RecordType::context_switch: return record.body.size();
    case RecordType::itrace_start:
    case RecordType::context_switch_cpu_wide: return record.body.size() - 8;
    case RecordType::fork:
    case RecordType::exit:
    case RecordType::aux: return record.body.size() - 24;
    default: return std::nullopt;
  }
}

void append_little_endian(std::string& bytes, std::uint64_t value, int size = 8) {
  for (int byte = 0; byte < size; ++byte) bytes += static_cast<char>(value >> 8 * byte);
}

template <typename Visit>
void for_each_sideband_record(const InputFile& file, const Visit& visit) {
  RecordStream stream({file, 0, file.size()}, sideband_order);
  bool has_records = false;
  for (Record record; stream.next(record); has_records = true) {
    try {
      visit(record, stream);
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): the scan meets it again and counts it.
    }
  }
  if (!has_records && file.size() > 0) {
    throw Error(file.name(), "is not a sideband file: it does not start with a perf record",
                "Give a .pevent file from libipt's perf-read-sideband.bash, or magic-trace's sideband file.");
  }
}

// What the records say about themselves, whatever their sample type.
struct Survey {
  std::set<std::size_t> trailer_sizes;
  std::optional<TscClock> clock;
};

Survey survey_sidebands(const std::vector<InputFile>& files) {
  Survey survey;
  for (const InputFile& file : files) {
    for_each_sideband_record(file, [&](const Record& record, const RecordStream& /*stream*/) {
      if (const auto size = trailer_size_of(record)) survey.trailer_sizes.insert(*size);
      if (record.type != RecordType::time_conversion) return;
      ByteCursor body(record.body, sideband_order);
      const TscClock clock{body.u64(), body.u64(), body.u64()};
      if (clock.shift < 64 && clock.mult != 0) survey.clock = clock;
    });
  }
  return survey;
}

// As magic-trace records, then perf with --per-thread, then perf by default.
std::uint64_t usual_sample_type(const Survey& survey) {
  constexpr std::uint64_t least = field::tid | field::time;
  for (const std::uint64_t type :
       {least, least | field::identifier, least | field::identifier | field::cpu}) {
    if (survey.trailer_sizes.contains(size_of_trailer(type))) return type;
  }
  return least;
}

AttrTable attrs_of(std::map<std::uint64_t, std::uint64_t> sample_types, const Survey& survey,
                   const std::string& name) {
  if (sample_types.empty()) sample_types[0] = usual_sample_type(survey);
  const auto fits = [&](const auto& entry) {
    return survey.trailer_sizes.contains(size_of_trailer(entry.second));
  };
  if (!survey.trailer_sizes.empty() && std::ranges::none_of(sample_types, fits)) {
    throw Error(name,
                fmt::format("its records end in {} bytes of sample fields, which does not fit sample type {}",
                            *survey.trailer_sizes.begin(), hex(sample_types.begin()->second)),
                "Put the right --pevent:sample-type in a --pt-setup file; `perf evlist -v` shows it.");
  }
  std::map<std::uint64_t, std::string> ids_of_type;
  for (const auto& [id, type] : sample_types) append_little_endian(ids_of_type[type], id);
  AttrTable attrs;
  for (const auto& [id, type] : sample_types) {
    if (const auto ids = ids_of_type.extract(type)) {
      attrs.add({.sample_type = type, .flags = attr_flag::sample_id_all}, as_bytes(ids.mapped()),
                sideband_order);
    }
  }
  return attrs;
}

struct Primary {
  AuxTrace aux{.kind = intel_pt_kind};
  std::uint32_t pid = unset;
  std::uint32_t tid = unset;
};

Primary read_primary(const InputFile& file, const AttrTable& attrs) {
  Primary primary;
  for_each_sideband_record(file, [&](const Record& record, const RecordStream& stream) {
    if (record.type >= RecordType::attr || record.type == RecordType::sample) return;
    const Attr& attr = attrs[attrs.counter_of(record, sideband_order).attr];
    const RecordContext context = parse_trailer(record, attr, sideband_order);
    collect_aux_record(record, context, stream, sideband_order, primary.aux);
    // perf leaves the trailer zero in the records that it makes up.
    if (primary.pid == unset && context.pid != 0) {
      primary.pid = context.pid;
      primary.tid = context.tid;
    }
  });
  return primary;
}

// Every switch in the primary file is this stream's, even if the thread moved or no CPU is named.
AuxTrace trace_of(const InputFile& file, Primary primary) {
  AuxTrace& aux = primary.aux;
  const bool has_one_cpu = !aux.switches.empty() && aux.switches[0].cpu != unset &&
                           std::ranges::all_of(aux.switches, [&](const CpuSwitch& change) {
                             return change.cpu == aux.switches[0].cpu;
                           });
  const std::uint32_t cpu = has_one_cpu ? aux.switches[0].cpu : value_of(CoreId::none);
  for (CpuSwitch& change : aux.switches) change.cpu = cpu;
  for (AuxNotice& notice : aux.notices) notice.cpu = cpu;
  aux.chunks = {{.data = {file, 0, file.size()}, .tid = primary.tid, .cpu = cpu}};
  return std::move(aux);
}

// MMAP records from before time began, like those perf makes up from /proc.
FileRange records_of_maps(const std::vector<InitialMap>& maps, std::uint32_t pid, const Attr& attr) {
  std::string records;
  for (const InitialMap& map : maps) {
    const std::size_t padding = 8 - map.path.size() % 8 + size_of_trailer(attr.sample_type);
    append_little_endian(records, value_of(RecordType::mmap), 4);
    append_little_endian(records, value_of(CpuMode::user), 2);
    append_little_endian(records, 40 + map.path.size() + padding, 2);
    for (const std::uint64_t word : {std::uint64_t{pid} << 32 | pid, map.start, map.size, map.offset}) {
      append_little_endian(records, word);
    }
    records.append(map.path).append(padding, '\0');
  }
  return {InputFile::from_memory("initial maps", records), 0, records.size()};
}

}  // namespace

RawSideband read_raw_sideband(const InputFile& trace, const std::vector<InputFile>& files,
                              const RawSetup& setup, Recording& recording, const Progress& progress) {
  const Survey survey = survey_sidebands(files);
  Container container{.attrs = attrs_of(setup.sample_types, survey, files.empty() ? "" : files[0].name())};
  Primary primary = files.empty() ? Primary() : read_primary(files[0], container.attrs);
  if (setup.pid && primary.pid != setup.pid) primary.pid = primary.tid = *setup.pid;

  container.streams = {
      records_of_maps(setup.maps, primary.pid == unset ? 0 : primary.pid, container.attrs[0])};
  for (const InputFile& file : files) container.streams.push_back({file, 0, file.size()});
  RawSideband sideband{scan(std::move(container), recording, {.progress = progress}),
                       setup.config.clock ? setup.config.clock : survey.clock};
  sideband.contents.aux = trace_of(trace, std::move(primary));
  if (sideband.clock && recording.facts.time_origin != 0) {
    sideband.contents.aux.chunks[0].reference = sideband.clock->tsc_near(recording.facts.time_origin);
  }

  for (const Event& event : std::exchange(recording.events, {})) {
    recording.diagnostics.add(Severity::note, "sideband_samples_ignored",
                              "samples in a sideband file are left out, since it does not name their event",
                              event.samples);
  }
  return sideband;
}

}  // namespace corr::linuxperf::pt
