#include "analysis/workspace/symbolise.h"

#include <algorithm>
#include <map>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/chunk_by.hpp>
#include <range/v3/view/transform.hpp>
#include <set>

#include "analysis/code/name_data.h"
#include "analysis/code/skid.h"
#include "analysis/query/event_traits.h"
#include "analysis/query/functions.h"
#include "analysis/query/hot_spots.h"
#include "analysis/query/own_callers.h"

namespace corr {
namespace {

constexpr std::uint32_t source_context_lines = 3;
// Lines of one function that lie further apart than this are not shown as one stretch.
constexpr std::uint32_t longest_source_gap = 40;
// A row among a sum's heaviest is all but sure to be among this many of some part's.
constexpr std::size_t rows_with_text_in_a_part = 4 * rows_with_text;
// A static function in a header has a copy in every unit that uses it, and each costs that unit's DWARF.
constexpr std::size_t most_copies_listed = 16;

// What every location is given, so that rows can be grouped. Positions and then chains would parse each line
// table twice.
std::optional<SymbolDetail> detail_of_all(const ShownRows& shown, SymbolDetail wanted) {
  return shown.is_part || shown.by.detail() == SymbolDetail::positions ? wanted : shown.by.detail();
}

class ProfileBuilder {
  // The symbolizer refers to recording_, so the profile only borrows its tables.
  template <typename Work>
  auto with_tables(Work work) {
    std::swap(profile_.recording, recording_);
    auto result = work();
    std::swap(profile_.recording, recording_);
    return result;
  }

 public:
  ProfileBuilder(Recording& recording, std::vector<EventCounts> events, Symbolizer& symbolizer)
      : recording_(recording), symbolizer_(symbolizer) {
    profile_.events = std::move(events);
    profile_.symbols.resize(recording.locations.size());
    profile_.image_status.resize(recording.images.size());
  }

  void resolve_all(SymbolDetail detail) {
    resolve(code_used_by(profile_.events, recording_).locations, detail);
  }

  void keep_functions(const SymbolRequest& request) {
    if (request.functions.empty()) return;
    resolve(with_tables([&] { return sampled_locations(profile_, profile_.events); }), SymbolDetail::lines);
    with_tables([&] {
      keep_selected_functions(profile_, request.functions, request.worst_fit);
      return true;
    });
  }

  void resolve_shown(const ShownRows& shown, SymbolDetail detail) {
    const std::optional<SymbolDetail> grouping = detail_of_all(shown, detail);
    if (grouping) resolve_all(*grouping);
    const std::optional<Grain> grain = shown.by.grain();
    if (!grain || (grain == Grain::function && grouping >= detail)) return;
    std::vector<Row> rows =
        heaviest_of(profile_.events.front(), shown.by, shown.is_part ? rows_with_text_in_a_part : shown.top);
    if (grouping < detail) add_lines(rows);
    if (grain == Grain::function) return;
    if (!shown.is_part) rows.resize(std::min(rows.size(), rows_with_text));
    for (const Row& row : rows) {
      if (grain == Grain::pc) add_instruction(row.hottest());
      // Described again, now that its line is known.
      const RowName name = with_tables([&] { return shown.by.describe(profile_, row.site); });
      if (name.line != 0) symbolizer_.read_source(name.file, name.line, name.line, profile_.source_text);
    }
  }

  void add_code(const CodeRequest& code, SymbolDetail resolved) {
    if (code.hottest == 0 && code.matching.empty()) return;
    std::set<LocationId> listed = locations_to_list(code);
    keep_heaviest_copies(listed);
    if (code.with_causes) add_causes(listed, resolved);
    if (resolved == SymbolDetail::functions) resolve({listed.begin(), listed.end()}, SymbolDetail::lines);
    for (const LocationId location : listed) {
      add_listing(location, code);
      want_source(profile_.symbols[location].frames);
    }
    for (const Listing& listing : profile_.listings) {
      for (const Instruction& instruction : listing.instructions) want_source(instruction.frames);
    }
    for (const EventCounts& event : profile_.events) want_source_of_callers(event, code.hottest);
    read_wanted_source();
  }

  void add_data() { name_sampled_data(profile_, recording_, symbolizer_); }
  void add_data_to_listings() { name_listed_data(profile_, recording_, symbolizer_); }

  Profile finish() && {
    if (!profile_.events.empty()) symbolizer_.weigh(profile_.events.front());
    std::ranges::move(lone_instructions_, std::back_inserter(profile_.listings));
    profile_.recording = std::move(recording_);
    return std::move(profile_);
  }

 private:
  std::pair<ImageId, std::string_view> function_at(LocationId location) const {
    return {recording_.locations[location].image, profile_.function_of(location)};
  }

  // Every sampled location of a function is given, since one name can cover several stretches of code.
  std::set<LocationId> locations_to_list(const CodeRequest& code) {
    const FunctionChoice named = with_tables([&] {
      return FunctionChoice(
          profile_,
          code.matching.empty() ? std::vector<LocationId>() : sampled_locations(profile_, profile_.events),
          code.matching);
    });
    std::set<std::pair<ImageId, std::string_view>> wanted;
    std::set<LocationId> chosen;
    for (const EventCounts& event : profile_.events) {
      if (code.hottest > 0) {
        for (const Row& row : heaviest_of(event, Keys("function"), code.hottest)) {
          const LocationId location = row.hottest();
          chosen.insert(location);
          if (!profile_.function_of(location).empty()) wanted.insert(function_at(location));
        }
      }
      for (const Count& count : event.counts) {
        const LocationId location = count.key.location;
        if (named.covers(location)) wanted.insert(function_at(location));
      }
    }
    for (const EventCounts& event : profile_.events) {
      for (const Count& count : event.counts) {
        if (wanted.contains(function_at(count.key.location))) chosen.insert(count.key.location);
      }
    }
    return chosen;
  }

  void keep_heaviest_copies(std::set<LocationId>& listed) const {
    const auto start_of = [&](LocationId location) {
      const Symbol& symbol = profile_.symbols[location];
      return symbol.function_offset ? symbol.image_offset.value_or(0) - *symbol.function_offset : 0;
    };
    std::map<std::pair<ImageId, std::string_view>, std::map<std::uint64_t, double>> shares;
    for (const EventCounts& event : profile_.events) {
      for (const auto& [key, tally] : event.counts) {
        if (listed.contains(key.location))
          shares[function_at(key.location)][start_of(key.location)] += share_of(tally, event);
      }
    }
    for (auto& [function, copies] : shares) {
      std::vector<std::pair<std::uint64_t, double>> ranked(copies.begin(), copies.end());
      std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::uint64_t, double>::second);
      for (std::size_t rank = most_copies_listed; rank < ranked.size(); ++rank)
        copies.erase(ranked[rank].first);
    }
    std::erase_if(listed, [&](LocationId location) {
      return !shares[function_at(location)].contains(start_of(location));
    });
  }

  void add_causes(const std::set<LocationId>& listed, SymbolDetail detail) {
    std::set<std::pair<ImageId, FileOffset>> places;
    for (const LocationId id : listed)
      places.emplace(recording_.locations[id].image, recording_.locations[id].offset);
    const auto listed_code = [&](const Location& location) {
      return places.contains({location.image, location.offset}) ? symbolizer_.code_around(location)
                                                                : std::nullopt;
    };
    trace_skid(profile_.events, recording_, listed_code, 1);
    profile_.symbols.resize(recording_.locations.size());
    std::set<LocationId> causes;
    for (const EventCounts& event : profile_.events) {
      for (const Count& count : event.counts) causes.insert(count.key.cause);
    }
    causes.erase(LocationId::none);
    resolve({causes.begin(), causes.end()}, detail);
  }

  void resolve(const std::vector<LocationId>& locations, SymbolDetail detail) {
    std::vector<Symbol> symbols = symbolizer_.resolve(locations, detail);
    for (std::size_t i = 0; i < locations.size(); ++i) {
      symbols[i].data = std::as_const(profile_).symbols[locations[i]].data;
      profile_.symbols[locations[i]] = std::move(symbols[i]);
      const ImageId image = recording_.locations[locations[i]].image;
      if (image != ImageId::none && profile_.image_status[image].state == ImageState::not_sought) {
        profile_.image_status[image] = symbolizer_.status_of(image);
      }
    }
  }

  // A name that rows were grouped by stays: debug information may spell it otherwise.
  void add_lines(const std::vector<Row>& rows) {
    const auto locations = rows | ranges::views::transform(&Row::hottest) | ranges::to_vector;
    resolve(locations, SymbolDetail::lines);
    for (const Row& row : rows) {
      std::vector<SourcePosition>& frames = profile_.symbols[row.hottest()].frames;
      if (!row.function.empty() && !frames.empty()) frames.back().function = row.function;
    }
  }

  std::vector<Row> heaviest_of(const EventCounts& event, const Keys& by, std::size_t top) {
    return with_tables([&] { return group_rows(profile_, event, by, top).shown; });
  }

  // As a listing of its own, which finish() puts after those of whole functions.
  void add_instruction(LocationId location) {
    if (!profile_.symbols[location].image_offset) return;
    if (std::optional<Instruction> instruction = symbolizer_.instruction_at(location)) {
      lone_instructions_.push_back({recording_.locations[location].image,
                                    std::string(profile_.function_of(location)),
                                    {std::move(*instruction)}});
    }
  }

  void add_listing(LocationId location, const CodeRequest& code) {
    const ImageId image = recording_.locations[location].image;
    const std::optional<std::uint64_t> offset = profile_.symbols[location].image_offset;
    if (!offset) return;
    if (code.is_known && image != ImageId::none && code.is_known(recording_.images[image], *offset)) return;
    const auto after = listed_ends_.upper_bound({image, *offset});
    if (after != listed_ends_.begin() && std::prev(after)->first.first == image &&
        *offset < std::prev(after)->second) {
      return;
    }
    std::optional<Listing> listing = symbolizer_.disassemble(location);
    if (!listing || listing->instructions.empty()) return;
    const Instruction& last = listing->instructions.back();
    const std::pair start(image, listing->instructions.front().image_offset);
    if (listed_ends_.try_emplace(start, last.image_offset + last.size).second) {
      profile_.listings.push_back(std::move(*listing));
    }
  }

  void want_source(const std::vector<SourcePosition>& frames) {
    for (const SourcePosition& frame : frames) {
      if (frame.line != 0) wanted_lines_[frame.file].insert(frame.line);
    }
  }

  // The user's code behind a hot library function may have no sample of its own.
  void want_source_of_callers(const EventCounts& event, std::size_t most) {
    if (most == 0 || (!has_stacks(event) && event.calls.empty())) return;
    std::vector<OwnCaller> callers = with_tables([&] { return OwnCallers(profile_, event).all(); });
    std::erase_if(callers, [](const OwnCaller& caller) { return caller.kind != OwnCaller::Kind::own; });
    std::ranges::stable_sort(callers, std::greater(), &OwnCaller::weight);
    for (const OwnCaller& caller : std::span(callers).first(std::min(most, callers.size()))) {
      if (const SourcePosition* call = own_position_of(profile_, caller.site))
        wanted_lines_[call->file].insert(call->line);
    }
  }

  void read_wanted_source() {
    const auto are_near = [](std::uint32_t line, std::uint32_t next) {
      return next - line <= longest_source_gap;
    };
    for (const auto& [file, lines] : wanted_lines_) {
      for (const auto& stretch : lines | ranges::views::chunk_by(are_near)) {
        const std::uint32_t first = stretch.front();
        symbolizer_.read_source(file, first - std::min(first - 1, source_context_lines),
                                stretch.back() + source_context_lines, profile_.source_text);
      }
    }
  }

  Recording& recording_;
  Symbolizer& symbolizer_;
  Profile profile_;
  std::vector<Listing> lone_instructions_;
  std::map<std::pair<ImageId, std::uint64_t>, std::uint64_t> listed_ends_;  // By the listing's start.
  std::map<std::string, std::set<std::uint32_t>> wanted_lines_;
};

}  // namespace

std::optional<SymbolPlan> plan_for(const SymbolRequest& request) {
  const std::optional<ShownRows>& shown = request.shown;
  if (!shown) return SymbolPlan{request.detail};
  if (const std::optional<SymbolDetail> grouping = detail_of_all(*shown, request.detail))
    return SymbolPlan{*grouping};
  return shown->by.grain() ? std::optional(SymbolPlan{request.detail, shown->top == 0}) : std::nullopt;
}

FunctionNumbering function_numbering(const Recording& recording, Symbolizer& symbolizer) {
  return [&recording, &symbolizer](std::span<const LocationId> locations) {
    const std::vector<Symbol> symbols = symbolizer.resolve(locations, SymbolDetail::functions);
    std::map<std::pair<ImageId, std::string_view>, std::uint32_t> known;
    std::vector<std::uint32_t> numbers(locations.size());
    for (std::size_t i = 0; i < locations.size(); ++i) {
      const Location& location = recording.locations[locations[i]];
      const std::vector<SourcePosition>& frames = symbols[i].frames;
      const std::string_view name = frames.empty() ? std::string_view() : frames.back().function;
      numbers[i] =
          name.empty() ? no_function : known.try_emplace({location.image, name}, known.size()).first->second;
    }
    return numbers;
  };
}

Profile symbolise(Recording& recording, std::vector<EventCounts> events, Symbolizer& symbolizer,
                  const SymbolRequest& request) {
  const bool has_rows = request.shown && !events.empty();
  ProfileBuilder builder(recording, std::move(events), symbolizer);
  builder.keep_functions(request);
  if (request.code.data == DataDetail::all) builder.add_data();
  if (has_rows) {
    builder.resolve_shown(*request.shown, request.detail);
  } else {
    builder.resolve_all(request.detail);
  }
  builder.add_code(request.code, request.detail);
  if (request.code.data != DataDetail::none) builder.add_data_to_listings();
  return std::move(builder).finish();
}

}  // namespace corr
