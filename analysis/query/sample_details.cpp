#include "analysis/query/sample_details.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <range/v3/view/take.hpp>
#include <set>

#include "core/base/text.h"

namespace corr {
namespace {

const SampleDetail& detail_at(const Profile& profile, const CountKey& key) {
  static const SampleDetail unknown;
  const auto& details = profile.recording.details;
  return details.contains(key.detail) ? details[key.detail] : unknown;
}

// Absent for the kernel's data, which every process shares.
std::optional<std::uint32_t> owner_of_data(const Profile& profile, const CountKey& key) {
  const std::uint64_t address = detail_at(profile, key).data_address;
  return address != 0 && address >> 63 == 0 ? profile.recording.thread_of(key.thread).pid : std::nullopt;
}

template <std::uint64_t size>
Dimension::Identity identify_data(const Profile& profile, const Site& site) {
  const std::optional<std::uint32_t> pid = owner_of_data(profile, site.key);
  return {pid.value_or(UINT32_MAX), detail_at(profile, site.key).data_address / size,
          pid ? std::string_view(profile.recording.threads[site.key.thread].process) : std::string_view()};
}

void set_field(RowName& row, Field field) {
  const auto known = std::ranges::find(row.fields, field.name, &Field::name);
  (known != row.fields.end() ? *known : row.fields.emplace_back()) = std::move(field);
}

void describe_data(const Profile& profile, RowName& row, std::string_view name, std::uint64_t size) {
  const std::uint64_t address = detail_at(profile, row.site.key).data_address;
  set_field(row, address == 0 ? Field{name} : Field{name, hex(address - address % size)});
  if (std::ranges::count(row.fields, "pid", &Field::name) > 0) return;
  const std::optional<std::uint32_t> pid = owner_of_data(profile, row.site.key);
  row.fields.push_back(pid ? Field{"pid", std::uint64_t{*pid}} : Field{"pid"});
}

// Empty for a field that is unknown or zero.
std::string text_of_field(const RowName& row, std::string_view name) {
  const auto field = std::ranges::find(row.fields, name, &Field::name);
  if (field == row.fields.end()) return {};
  if (const auto* number = std::get_if<std::uint64_t>(&field->value))
    return *number == 0 ? "" : with_commas(*number);
  const auto* text = std::get_if<std::string>(&field->value);
  return text == nullptr ? std::string() : *text;
}

// Threads at different offsets of a line that keeps changing hands are what false sharing looks like.
void summarise_sharing(const Profile& profile, std::span<const Count> counts, RowName& row) {
  constexpr std::size_t most_tids_named = 4;
  if (detail_at(profile, row.site.key).data_address == 0) return;
  std::set<ThreadId> threads;
  std::map<std::uint64_t, std::set<std::uint64_t>> tids_by_offset;
  std::uint64_t stores = 0;
  std::uint64_t modified = 0;
  std::uint64_t from_peers = 0;
  for (const auto& [key, tally] : counts) {
    const SampleDetail& detail = detail_at(profile, key);
    std::set<std::uint64_t>& tids = tids_by_offset[detail.data_address % cache_line_size];
    if (profile.recording.threads.contains(key.thread)) {
      threads.insert(key.thread);
      if (const auto tid = profile.recording.threads[key.thread].tid) tids.insert(*tid);
    }
    const bool is_from_peer =
        detail.level == MemoryLevel::peer_cache || detail.level == MemoryLevel::remote_cache;
    stores += detail.is_store ? tally.samples : 0;
    modified += detail.is_modified_hit ? tally.samples : 0;
    from_peers += is_from_peer ? tally.samples : 0;
  }
  std::vector<std::string> offsets;
  std::vector<std::string> touches;
  for (const auto& [offset, tids] : tids_by_offset) {
    offsets.push_back(hex(offset));
    touches.push_back(fmt::format("{}:{}{}", hex(offset),
                                  fmt::join(tids | ranges::views::take(most_tids_named), ","),
                                  tids.size() > most_tids_named ? ",…" : ""));
  }
  set_field(row, {"threads", std::uint64_t{threads.size()}});
  set_field(row, {"offsets", join(offsets, " ")});
  set_field(row, {"touched_by", join(touches, " ")});
  set_field(row, {"stores", stores});
  set_field(row, {"modified_hits", modified});
  set_field(row, {"peer_hits", from_peers});
}

}  // namespace

Dimension level_dimension() {
  return {.name = "level",
          .basis = Dimension::Basis::detail,
          .identify =
              [](const Profile& profile, const Site& site) {
                return Dimension::Identity{value_of(detail_at(profile, site.key).level)};
              },
          .describe =
              [](const Profile& profile, RowName& row) {
                const std::string_view level = name_of(detail_at(profile, row.site.key).level);
                row.fields.push_back(level.empty() ? Field{"level"} : Field{"level", std::string(level)});
              },
          .columns = {{"Level", KeyColumn::Kind::text,
                       [](const Profile&, const RowName& row) { return text_of_field(row, "level"); },
                       "(unknown)"}},
          .details = {.levels = true}};
}

Dimension cache_line_dimension() {
  using Kind = KeyColumn::Kind;
  return {
      .name = "cache-line",
      .basis = Dimension::Basis::detail,
      .identify = identify_data<cache_line_size>,
      .describe =
          [](const Profile& profile, RowName& row) {
            describe_data(profile, row, "cache_line", cache_line_size);
            for (const char* name :
                 {"threads", "offsets", "touched_by", "stores", "modified_hits", "peer_hits"})
              row.fields.push_back({name});
          },
      .columns = {{"Cache line", Kind::place,
                   [](const Profile&, const RowName& row) { return text_of_field(row, "cache_line"); },
                   "(no address)"},
                  {"Threads", Kind::place,
                   [](const Profile&, const RowName& row) { return text_of_field(row, "threads"); }},
                  {"Stores", Kind::place,
                   [](const Profile&, const RowName& row) { return text_of_field(row, "stores"); }},
                  {"Modified", Kind::place,
                   [](const Profile&, const RowName& row) { return text_of_field(row, "modified_hits"); }},
                  {"Peer", Kind::place,
                   [](const Profile&, const RowName& row) { return text_of_field(row, "peer_hits"); }},
                  {"Offset:tids", Kind::text,
                   [](const Profile&, const RowName& row) { return text_of_field(row, "touched_by"); }}},
      .details = {.data_addresses = true},
      .summarise = summarise_sharing};
}

Dimension data_address_dimension() {
  return {.name = "data-address",
          .basis = Dimension::Basis::detail,
          .identify = identify_data<1>,
          .describe = [](const Profile& profile,
                         RowName& row) { describe_data(profile, row, "data_address", 1); },
          .columns = {{"Data address", KeyColumn::Kind::place,
                       [](const Profile&, const RowName& row) { return text_of_field(row, "data_address"); },
                       "(no address)"}},
          .details = {.data_addresses = true}};
}

Dimension::Identity identify_branch(const Profile& profile, const Site& site) {
  const auto& locations = profile.recording.locations;
  const LocationId id = detail_at(profile, site.key).target;
  const Location& source = locations[site.key.location];
  const Location target = id == LocationId::none ? Location() : locations[id];
  return {.owner = std::uint64_t{value_of(source.image)} << 32 | value_of(target.image),
          .number = value_of(source.offset),
          .second_number = value_of(target.offset)};
}

void describe_branch_target(const Profile& profile, RowName& row) {
  const LocationId id = detail_at(profile, row.site.key).target;
  const auto add = [&](std::string_view name, const std::string& text) {
    row.fields.push_back(text.empty() ? Field{name} : Field{name, text});
  };
  const bool is_known = id != LocationId::none;
  const std::string image = is_known ? profile.image_name_of(id) : "";
  add("target", is_known ? hex(value_of(profile.recording.locations[id].address)) : "");
  add("target_image", image);
  add("target_offset", image.empty() ? "" : hex(profile.offset_of(id)));
  add("target_function", is_known ? std::string(profile.function_of(id)) : "");
}

std::string branch_target_text(const Profile& /*profile*/, const RowName& row) {
  const std::string image = text_of_field(row, "target_image");
  return image.empty() ? text_of_field(row, "target") : image + '+' + text_of_field(row, "target_offset");
}

std::string branch_target_function(const Profile& /*profile*/, const RowName& row) {
  const std::string function = text_of_field(row, "target_function");
  return function == row.function ? std::string() : function;
}

}  // namespace corr
