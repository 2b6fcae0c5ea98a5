#include "analysis/query/dimensions.h"

#include <fmt/format.h>

#include "analysis/query/data_dimensions.h"
#include "analysis/query/labels.h"
#include "analysis/query/sample_details.h"
#include "analysis/query/system_code.h"
#include "core/base/text.h"

namespace corr {
namespace {

using Basis = Dimension::Basis;
using Identity = Dimension::Identity;
using ColumnKind = KeyColumn::Kind;

Field text_field(std::string_view name, std::string_view text) {
  return text.empty() ? Field{name} : Field{name, std::string(text)};
}

Field number_field(std::string_view name, std::optional<std::uint64_t> number) {
  return number ? Field{name, *number} : Field{name};
}

const Thread& thread_at(const Profile& profile, const Site& site) {
  return profile.recording.thread_of(site.key.thread);
}

const Location& location_at(const Profile& profile, const Site& site) {
  return profile.recording.locations[site.key.location];
}

const SourcePosition& innermost_at(const Profile& profile, const Site& site) {
  static const SourcePosition unknown;
  const std::span<const SourcePosition> frames = site.frames_in(profile);
  return frames.empty() ? unknown : frames.front();
}

Identity identify_image(const Profile& profile, const Site& site) {
  return {value_of(location_at(profile, site).image)};
}

Identity identify_function(const Profile& profile, const Site& site) {
  return {.owner = identify_image(profile, site).owner, .name = profile.function_of(site.key.location)};
}

Identity identify_line(const Profile& profile, const Site& site) {
  Identity identity = identify_function(profile, site);
  const SourcePosition& position = innermost_at(profile, site);
  identity.number = position.line;
  if (position.line != 0) identity.file = position.file;
  return identity;
}

Identity identify_pc(const Profile& profile, const Site& site) {
  const Location& location = location_at(profile, site);
  return {value_of(location.image), value_of(location.offset)};
}

// The workspace has by now moved the counts to their causes.
std::string how_placed(const RowName& row) {
  return row.site.key.cause == row.site.key.location ? "inferred" : "sampled";
}

void describe_image(const Profile& profile, RowName& row) {
  row.image = profile.image_name_of(row.hottest());
}

void describe_function(const Profile& profile, RowName& row) {
  describe_image(profile, row);
  row.function = profile.function_of(row.hottest());
  if (row.line == 0) row.file = row.function.empty() ? "" : row.site.frames_in(profile).back().file;
}

void describe_line(const Profile& profile, RowName& row) {
  describe_function(profile, row);
  row.file = innermost_at(profile, row.site).file;
  row.line = innermost_at(profile, row.site).line;
}

void describe_pc(const Profile& profile, RowName& row) {
  describe_line(profile, row);
  const Location& location = location_at(profile, row.site);
  row.address = location.address;
  if (location.image != ImageId::none) row.offset = profile.offset_of(row.hottest());
}

// The innermost position outside the system's binaries and headers, looking through inlined calls and then
// callers. Absent where the search meets code without a line first, since that may be the user's.
std::optional<Site> own_site_of(const Profile& profile, Site site) {
  const Recording& recording = profile.recording;
  while (true) {
    const ImageId image = location_at(profile, site).image;
    if (image == ImageId::none || !is_system_image(recording.images[image])) {
      const auto is_borrowed = [&] { return is_system_header(innermost_at(profile, site).file); };
      while (is_borrowed() && site.frames_in(profile).size() > 1) ++site.outer_frame;
      if (!is_borrowed()) return innermost_at(profile, site).line == 0 ? std::nullopt : std::optional(site);
    }
    if (site.key.stack == StackId::none) return std::nullopt;
    const StackTable::Node& call = recording.stacks[site.key.stack];
    site = {{.location = call.frame, .stack = call.caller}};
  }
}

RowName own_line_of(const Profile& profile, const Site& site) {
  const std::optional<Site> own = own_site_of(profile, site);
  RowName row{own.value_or(site)};
  (own ? describe_line : describe_function)(profile, row);
  if (!own) row.file.clear();
  return row;
}

void describe_own_line(const Profile& profile, RowName& row) {
  const RowName own = own_line_of(profile, row.site);
  std::tie(row.image, row.function, row.file, row.line) =
      std::tie(own.image, own.function, own.file, own.line);
  row.fields.push_back(text_field("own_file", own.file));
  row.fields.push_back(own.line == 0 ? Field{"own_line"} : number_field("own_line", own.line));
}

std::string line_text(std::string_view file, std::uint32_t line) {
  return line == 0 ? "" : fmt::format("{}:{}", file_name_of(file), line);
}

constexpr KeyColumn with_placeholder(KeyColumn column, std::string_view if_empty) {
  column.if_empty = if_empty;
  return column;
}

constexpr KeyColumn image_column{"Image", ColumnKind::text,
                                 [](const Profile&, const RowName& row) { return row.image; }, "(unknown)"};
constexpr KeyColumn function_column{"Function", ColumnKind::function,
                                    [](const Profile&, const RowName& row) { return row.function; }};
constexpr KeyColumn function_or_image_column{
    "Function", ColumnKind::function,
    [](const Profile&, const RowName& row) {
      return row.function.empty() && !row.image.empty() ? '(' + row.image + ')' : row.function;
    },
    "(no symbol)"};
constexpr KeyColumn line_column{"Line", ColumnKind::place, [](const Profile&, const RowName& row) {
                                  return line_text(row.file, row.line);
                                }};
constexpr KeyColumn source_column{
    "Source", ColumnKind::source,
    [](const Profile& profile, const RowName& row) { return row.source_in(profile); }};
constexpr KeyColumn instruction_column{
    "Instruction", ColumnKind::source,
    [](const Profile& profile, const RowName& row) { return row.instruction_in(profile); }, "", true};
constexpr KeyColumn address_column{"Address", ColumnKind::place, [](const Profile&, const RowName& row) {
                                     return hex(value_of(*row.address));
                                   }};
constexpr KeyColumn pc_column{"PC", ColumnKind::place, [](const Profile&, const RowName& row) {
                                return row.offset ? row.image + '+' + hex(*row.offset)
                                                  : hex(value_of(*row.address));
                              }};

const Dimension dimension_table[] = {
    {.name = "process",
     .basis = Basis::thread,
     .identify = [](const Profile& profile,
                    const Site& site) { return Identity{.name = thread_at(profile, site).process}; },
     .describe =
         [](const Profile& profile, RowName& row) {
           row.fields = {text_field("process", thread_at(profile, row.site).process)};
         },
     .columns = {{"Process", ColumnKind::text,
                  [](const Profile& profile, const RowName& row) {
                    return thread_at(profile, row.site).process;
                  },
                  "(unknown)"}}},
    {.name = "thread",
     .basis = Basis::thread,
     .identify = [](const Profile&, const Site& site) { return Identity{value_of(site.key.thread)}; },
     .describe =
         [](const Profile& profile, RowName& row) {
           const Thread& thread = thread_at(profile, row.site);
           row.fields = {number_field("pid", thread.pid), number_field("tid", thread.tid),
                         text_field("thread", thread.name), text_field("process", thread.process)};
         },
     .columns = {{"Thread", ColumnKind::text,
                  [](const Profile& profile, const RowName& row) {
                    return describe_thread(profile.recording, row.site.key.thread);
                  }}}},
    {.name = "core",
     .basis = Basis::core,
     .identify = [](const Profile&, const Site& site) { return Identity{value_of(site.key.core)}; },
     .describe =
         [](const Profile& profile, RowName& row) {
           const CoreId core = row.site.key.core;
           const CoreKind kind = profile.recording.kind_of(core);
           row.fields.push_back(core == CoreId::none ? Field{"core"} : number_field("core", value_of(core)));
           row.fields.push_back(text_field("core_kind", kind == CoreKind::unknown ? "" : name_of(kind)));
         },
     .columns = {{"Core", ColumnKind::text,
                  [](const Profile& profile, const RowName& row) {
                    return describe_core(profile.recording, row.site.key.core);
                  }}}},
    {.name = "own-line",
     .basis = Basis::stack,
     .detail = SymbolDetail::lines,
     .grain = Grain::line,
     .identify =
         [](const Profile& profile, const Site& site) {
           const std::optional<Site> own = own_site_of(profile, site);
           return own ? identify_line(profile, *own) : identify_function(profile, site);
         },
     .describe = describe_own_line,
     .columns = {{"Own line", ColumnKind::place,
                  [](const Profile& profile, const RowName& row) {
                    const RowName own = own_line_of(profile, row.site);
                    return line_text(own.file, own.line);
                  },
                  "(none)"},
                 function_or_image_column,
                 source_column}},
    {.name = "inlined",
     .detail = SymbolDetail::lines,
     .grain = Grain::line,
     .sees_inlined_calls = true,
     .identify =
         [](const Profile& profile, const Site& site) {
           return Identity{.owner = identify_image(profile, site).owner,
                           .name = innermost_at(profile, site).function};
         },
     .describe =
         [](const Profile& profile, RowName& row) {
           describe_image(profile, row);
           row.function = innermost_at(profile, row.site).function;
           if (row.line == 0) row.file = innermost_at(profile, row.site).file;
           row.fields.push_back(text_field("inlined", row.function));
         },
     .columns = {{"Innermost function", ColumnKind::function,
                  [](const Profile& profile, const RowName& row) {
                    return innermost_at(profile, row.site).function;
                  },
                  "(no symbol)"},
                 image_column}},
    {.name = "image", .identify = identify_image, .describe = describe_image, .columns = {image_column}},
    {.name = "function",
     .detail = SymbolDetail::functions,
     .grain = Grain::function,
     .identify = identify_function,
     .describe = describe_function,
     .columns = {with_placeholder(function_column, "(no symbol)"), image_column}},
    {.name = "file",
     .detail = SymbolDetail::positions,
     .grain = Grain::line,
     .identify = [](const Profile& profile,
                    const Site& site) { return Identity{.file = innermost_at(profile, site).file}; },
     .describe =
         [](const Profile& profile, RowName& row) {
           const std::string& file = innermost_at(profile, row.site).file;
           if (std::exchange(row.file, file) != file) row.line = 0;
         },
     .columns = {{"File", ColumnKind::place,
                  [](const Profile&, const RowName& row) { return std::string(file_name_of(row.file)); },
                  "(no file)"},
                 {"Folder", ColumnKind::source,
                  [](const Profile&, const RowName& row) {
                    return row.file.substr(0, row.file.size() - file_name_of(row.file).size());
                  }}}},
    {.name = "line",
     .detail = SymbolDetail::positions,
     .grain = Grain::line,
     .identify = identify_line,
     .describe = describe_line,
     .columns = {with_placeholder(line_column, "(no line)"), function_or_image_column, source_column}},
    {.name = "pc",
     .grain = Grain::pc,
     .identify = identify_pc,
     .describe = describe_pc,
     .columns = {pc_column, function_column, line_column, instruction_column}},
    {.name = "cause",
     .basis = Basis::cause,
     .grain = Grain::pc,
     .identify = identify_pc,
     .describe =
         [](const Profile& profile, RowName& row) {
           describe_pc(profile, row);
           row.fields.push_back(text_field("placed", how_placed(row)));
         },
     .columns = {{"Placed", ColumnKind::text,
                  [](const Profile&, const RowName& row) { return how_placed(row); }},
                 pc_column,
                 function_column,
                 line_column,
                 instruction_column}},
    type_dimension(),
    field_dimension(),
    variable_dimension(),
    {.name = "address",
     .basis = Basis::address,
     .grain = Grain::pc,
     .identify = [](const Profile& profile,
                    const Site& site) { return Identity{value_of(location_at(profile, site).address)}; },
     .describe = describe_pc,
     .columns = {address_column, pc_column, function_column, line_column, instruction_column}},
    {.name = "branch",
     .basis = Basis::detail,
     .detail = SymbolDetail::functions,
     .grain = Grain::pc,
     .identify = identify_branch,
     .describe =
         [](const Profile& profile, RowName& row) {
           describe_pc(profile, row);
           describe_branch_target(profile, row);
         },
     .columns = {pc_column,
                 {"Target", ColumnKind::place, branch_target_text, "(unknown)"},
                 function_column,
                 line_column,
                 {"Into", ColumnKind::function, branch_target_function},
                 instruction_column},
     .details = {.targets = true}},
    level_dimension(),
    cache_line_dimension(),
    data_address_dimension(),
};

}  // namespace

std::span<const Dimension> all_dimensions() {
  return dimension_table;
}

std::string_view name_of(Grain grain) {
  return grain == Grain::function ? "function" : grain == Grain::line ? "line" : "pc";
}

Confidence confidence_of(const JoinSummary& join, Grain grain) {
  return grain == Grain::function ? join.confidence : join.pc_confidence;
}

std::span<const SourcePosition> Site::frames_in(const Profile& profile) const {
  return std::span(profile.symbols[key.location].frames).subspan(outer_frame);
}

std::string RowName::instruction_in(const Profile& profile) const {
  const Instruction* instruction = address ? profile.instruction_of(hottest()) : nullptr;
  return instruction == nullptr ? std::string() : instruction->text;
}

std::string RowName::source_in(const Profile& profile) const {
  const std::string* text = profile.text_of(file, line);
  return text == nullptr ? std::string() : as_one_line(*text);
}

}  // namespace corr
