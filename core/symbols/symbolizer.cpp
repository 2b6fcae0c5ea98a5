#include "core/symbols/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/temporary.h"
#include "core/base/text.h"
#include "core/model/place_name.h"
#include "core/symbols/demangle.h"
#include "core/symbols/files.h"
#include "core/symbols/findings.h"
#include "core/symbols/host.h"
#include "core/symbols/identity.h"
#include "core/symbols/image_readers.h"
#include "core/symbols/jit_dump.h"
#include "core/symbols/raw_addresses.h"
#include "core/symbols/source_cache.h"
#include "core/symbols/stack_reader.h"
#include "core/symbols/straight_run.h"

namespace corr::symbols {
namespace {

bool has_function(const Symbol& symbol) {
  return !symbol.frames.empty() && !symbol.frames.back().function.empty();
}

bool has_line(const Symbol& symbol) {
  return !symbol.frames.empty() && !symbol.frames.front().file.empty();
}

class LocalSymbolizer final : public Symbolizer {
 public:
  LocalSymbolizer(Recording& recording, SymbolOptions options)
      : recording_(recording),
        options_(std::move(options)),
        given_(options_.paths, recording.diagnostics),
        servers_(options_.progress),
        context_{recording, options_, given_, servers_},
        findings_(recording, recording.diagnostics),
        readers_(context_, findings_) {
    if (!options_.sysroot.empty() && !is_folder(options_.sysroot)) {
      throw Error(options_.sysroot, "is not a folder",
                  "--sysroot takes a copy of the recorded machine's files.");
    }
  }

  void place_raw_addresses() override {
    if (!options_.slide || recording_.locations.empty() || std::exchange(has_placed_, true)) return;
    if (place_by_slide(recording_, given_.binaries(), *options_.slide)) return;
    recording_.diagnostics.add_once(
        Severity::warning, "slide_unused",
        fmt::format(
            "--slide {} puts no address that lacks an image inside a binary given with --symbols. Give the "
            "address at which the binary was loaded in this run",
            hex(*options_.slide)));
  }

  void plan(const SymbolPlan& plan) override { plan_ = plan; }

  void expect(ImageId image, bool is_hot) override {
    if (plan_ && (is_hot || plan_->covers_every_image)) readers_.expect(image, plan_->detail);
  }

  std::vector<Symbol> resolve(std::span<const LocationId> locations, SymbolDetail detail) override {
    // Kept until the next batch, since listings follow and repeat its names.
    swift_ = {};
    return symbols_of(locations, detail);
  }

  void weigh(const EventCounts& event) override {
    std::map<ImageId, std::map<LocationId, std::uint64_t>> sampled;
    for (const ImageId image : findings_.images()) sampled[image];
    std::uint64_t total = event.totals.unattributed;
    for (const Count& count : event.counts) {
      total += count.tally.samples;
      if (count.key.location == LocationId::none) continue;
      const auto image = sampled.find(recording_.locations[count.key.location].image);
      if (image != sampled.end()) image->second[count.key.location] += count.tally.samples;
    }
    if (total == 0) return;
    findings_.weigh([&](ImageId image, Lack lack) {
      return static_cast<double>(samples_lacking(lack, sampled[image])) / static_cast<double>(total);
    });
  }

  ImageStatus status_of(ImageId image) override { return readers_.of(image).found().status; }

  std::optional<Listing> disassemble(LocationId id) override {
    const Location location = recording_.locations[id];
    if (location.image == ImageId::none) return std::nullopt;
    Listing listing{location.image, {}, readers_.of(location.image).instructions_around(location.offset)};
    const Symbol symbol = symbols_of({&id, 1}, SymbolDetail::functions).front();
    if (listing.instructions.empty() || !readers_.of(location.image).is_unchanged()) return std::nullopt;
    if (has_function(symbol)) listing.function = symbol.frames.back().function;
    for (Instruction& instruction : listing.instructions) {
      swift_.add(instruction.frames);
      swift_.add(instruction.target_name);
    }
    demangle_swift();
    return listing;
  }

  std::optional<Instruction> instruction_at(LocationId id) override {
    const Location& location = recording_.locations[id];
    if (location.image == ImageId::none) return std::nullopt;
    return readers_.of(location.image).instruction_holding(location.offset);
  }

  std::optional<FunctionCode> code_around(const Location& location) override {
    if (location.image == ImageId::none) return std::nullopt;
    return readers_.of(location.image).code_around(location.offset);
  }

  std::optional<FunctionData> data_around(const Location& location, DataSearch search) override {
    if (location.image == ImageId::none) return std::nullopt;
    ImageReader& reader = readers_.of(location.image);
    std::optional<FunctionData> data = reader.data_around(location.offset, search, options_.jobs);
    if (data && reader.is_unchanged()) return data;
    report_problems(location.image);
    return std::nullopt;
  }

  void read_source(const std::string& file, std::uint32_t first, std::uint32_t last,
                   SourceText& text) override {
    sources_.read(file, first, last, text);
  }

  std::vector<CodeSection> code_of(ImageId image) override {
    ImageReader& reader = readers_.of(image);
    std::vector<CodeSection> sections = reader.code_sections();
    if (sections.empty() || reader.found().core) return sections;
    // The caller maps the code itself, and so needs a copy that no build can cut short.
    const Descriptor& copy = code_copies_.emplace_back(anonymous_file());
    std::uint64_t position = 0;
    for (CodeSection& section : sections) {
      const std::string bytes(as_text(slice(reader.found().code->file, section.position, section.size)));
      copy.write_all(bytes, "a temporary copy of " + section.path);
      section.path = fmt::format("/dev/fd/{}", copy.number());
      section.position = std::exchange(position, position + section.size);
    }
    if (reader.is_unchanged()) return sections;
    report_problems(image);
    return {};
  }

  std::vector<GeneratedCode> generated_code_of(ImageId image) override {
    const std::shared_ptr<const JitDump>& dump = readers_.of(image).found().jit_dump;
    return dump ? dump->placements() : std::vector<GeneratedCode>();
  }

  MemoryAccess access_of(const Location& location) override {
    if (location.image == ImageId::none) return {};
    const auto instruction = readers_.of(location.image).instruction_at(location.offset);
    return instruction ? MemoryAccess{instruction->loads, instruction->stores} : MemoryAccess{};
  }

  std::optional<std::vector<FileOffset>> straight_run(const Location& first, FileOffset last) override {
    const auto code_at = [&](FileOffset offset) {
      return code_around({.offset = offset, .image = first.image});
    };
    return straight_run_in(code_at, first.offset, last);
  }

  std::optional<FileOffset> landing_pad_of(const Location& call) override {
    if (call.image == ImageId::none) return std::nullopt;
    const Object& code = readers_.of(call.image).found().code;
    const Section* table = code ? code->section(".eh_frame") : nullptr;
    const std::optional<LinkAddress> address =
        table != nullptr ? code->address_of(call.offset) : std::nullopt;
    if (!address) return std::nullopt;
    const auto pad =
        exception_tables_.try_emplace(call.image, *table).first->second.landing_pad_of(*address, *code);
    if (!pad) return std::nullopt;
    return FileOffset{value_of(call.offset) + (value_of(*pad) - value_of(*address))};
  }

  std::vector<RuntimeAddress> unwind(const StackDump& dump, const Locator& locate) override {
    UnwoundStack stack = stacks_.unwind(dump, locate);
    if (stack.outgrew_dump) {
      recording_.diagnostics.add_once(
          Severity::note, "stack_dump_too_small",
          "some stacks outgrew their saved copy and lack outer callers; record with "
          "`corr record --stack-size 63K` or `perf record --call-graph dwarf,65528`",
          ++short_dumps_);
    }
    return std::move(stack.callers);
  }

  FrameFacts frame_at(const Location& location) override { return stacks_.frame_at(location); }
  CodeRole role_of(const Location& location) override { return stacks_.role_of(location); }
  SkippedCaller caller_between(const Location& frame, const Location& call) override {
    return stacks_.caller_between(frame, call);
  }

 private:
  using IndexesByImage = std::map<ImageId, std::vector<std::size_t>>;

  IndexesByImage group_by_image(std::span<const LocationId> locations) const {
    IndexesByImage by_image;
    for (std::size_t index = 0; index < locations.size(); ++index) {
      const ImageId image = recording_.locations[locations[index]].image;
      if (image != ImageId::none) by_image[image].push_back(index);
    }
    return by_image;
  }

  std::vector<Symbol> symbols_of(std::span<const LocationId> locations, SymbolDetail detail) {
    IndexesByImage by_image = group_by_image(locations);
    std::vector<Symbol> symbols = look_up(locations, by_image, detail);
    for (Symbol& symbol : symbols) swift_.add(symbol.frames);
    demangle_swift();
    findings_.want(detail);
    for (const auto& [image, indexes] : by_image) report_gaps(image, indexes, symbols, detail);
    findings_.flush();
    report_unused_paths();
    for (const auto& [image, indexes] : by_image) {
      for (const std::size_t index : indexes) name_if_bounded(recording_.images[image], symbols[index]);
    }
    return symbols;
  }

  // A function whose bounds alone are known still gets a row of its own.
  static void name_if_bounded(const Image& image, Symbol& symbol) {
    if (has_function(symbol) || !symbol.image_offset || !symbol.function_offset) return;
    if (symbol.frames.empty()) symbol.frames.emplace_back();
    symbol.frames.back().function = name_by_place(image, *symbol.image_offset - *symbol.function_offset);
  }

  std::uint64_t samples_lacking(Lack lack, const std::map<LocationId, std::uint64_t>& sampled) {
    std::vector<LocationId> locations;
    locations.reserve(sampled.size());
    for (const auto& entry : sampled) locations.push_back(entry.first);
    const bool is_measured = lack == Lack::names || lack == Lack::lines;
    IndexesByImage by_image = is_measured ? group_by_image(locations) : IndexesByImage();
    const std::vector<Symbol> symbols =
        look_up(locations, by_image, lack == Lack::lines ? SymbolDetail::positions : SymbolDetail::functions);
    std::uint64_t samples = 0;
    for (std::size_t index = 0; index < locations.size(); ++index) {
      if (!is_measured || !(lack == Lack::names ? has_function : has_line)(symbols[index]))
        samples += sampled.at(locations[index]);
    }
    return samples;
  }

  std::vector<Symbol> look_up(std::span<const LocationId> locations, IndexesByImage& by_image,
                              SymbolDetail detail) {
    std::vector<ImageId> images;
    images.reserve(by_image.size());
    for (const auto& [image, indexes] : by_image) images.push_back(image);
    std::vector<Symbol> symbols(locations.size());
    readers_.for_each(images, detail, [&](ImageId image, ImageReader& reader) {
      if (reader.found().is_usable() && reader.is_unchanged())
        resolve_in_image(reader, by_image.at(image), locations, detail, symbols);
    });
    for (std::size_t index = 0; index < locations.size(); ++index)
      add_recorded_names(locations[index], detail, symbols[index]);
    return symbols;
  }

  // In address order, so that each PC is looked up once however many processes ran it.
  void resolve_in_image(ImageReader& reader, std::vector<std::size_t>& indexes,
                        std::span<const LocationId> locations, SymbolDetail detail,
                        std::vector<Symbol>& symbols) const {
    const auto offset_of = [&](std::size_t index) { return recording_.locations[locations[index]].offset; };
    std::ranges::sort(indexes, {}, offset_of);
    std::vector<FileOffset> offsets(indexes.size());
    std::ranges::transform(indexes, offsets.begin(), offset_of);
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    // Other images are at work too, so each has its share of the threads, or else two.
    const std::size_t all_jobs = effective_jobs(options_.jobs);
    const std::size_t share = 1 + all_jobs * indexes.size() / locations.size();
    const auto jobs = static_cast<unsigned>(std::min(all_jobs, std::max<std::size_t>(share, 2)));
    std::vector<Symbol> distinct = reader.symbols_at(offsets, detail, jobs);
    if (!reader.is_unchanged()) return;
    for (std::size_t rank = 0, next = 0; rank < indexes.size(); ++rank) {
      if (rank > 0 && offset_of(indexes[rank - 1]) == offset_of(indexes[rank])) {
        symbols[indexes[rank]] = symbols[indexes[rank - 1]];
      } else {
        symbols[indexes[rank]] = std::move(distinct[next++]);
      }
    }
  }

  // The recording's names fill whatever the binary left unknown.
  void add_recorded_names(LocationId location, SymbolDetail detail, Symbol& symbol) {
    if (has_function(symbol) && (detail == SymbolDetail::functions || has_line(symbol))) return;
    const auto entry = recording_.recorded_symbols.find(location);
    if (entry == recording_.recorded_symbols.end()) return;
    const Symbol& recorded = entry->second;
    if (!symbol.image_offset) symbol.image_offset = recorded.image_offset;
    if (!symbol.function_offset) symbol.function_offset = recorded.function_offset;
    if (recorded.frames.empty()) return;

    std::vector<SourcePosition> frames = recorded.frames;
    for (SourcePosition& frame : frames) {
      const auto [name, is_new] = demangled_.try_emplace(frame.function);
      if (is_new) name->second = demangle(frame.function);
      frame.function = name->second;
    }
    if (has_function(symbol)) frames.back().function = symbol.frames.back().function;
    symbol.frames = std::move(frames);
  }

  void demangle_swift() {
    if (swift_.demangle_all()) return;
    recording_.diagnostics.add_once(Severity::note, "swift_mangled",
                                    "Swift names stay mangled until `swift` is on PATH");
  }

  void report_problems(ImageId id) {
    for (const Problem& problem : readers_.of(id).problems()) findings_.add_problem(id, problem);
  }

  void report_gaps(ImageId id, const std::vector<std::size_t>& indexes, const std::vector<Symbol>& symbols,
                   SymbolDetail detail) {
    report_problems(id);
    const ImageReader& reader = readers_.of(id);
    const FoundImage& found = reader.found();
    if (!found.symbols || found.dwarf || found.jit_dump || !reader.problems().empty() ||
        images_with_gaps_.contains(id))
      return;
    const auto any_lacks = [&](bool (*has)(const Symbol&)) {
      return std::ranges::any_of(indexes, [&](std::size_t index) { return !has(symbols[index]); });
    };
    if (!found.symbols->has_symbol_table && any_lacks(has_function)) {
      findings_.add_stripped(id, found);
      images_with_gaps_.insert(id);
    } else if (detail != SymbolDetail::functions && !reader.has_debug_info() && any_lacks(has_line)) {
      findings_.add_no_lines(id, found);
      images_with_gaps_.insert(id);
    }
  }

  // One path that fits is enough: when builds are compared, each recording is offered the other's binaries.
  void report_unused_paths() {
    if (given_.paths().empty() || std::exchange(has_checked_paths_, true) || options_.slide) return;
    for (const Image& image : recording_.images) {
      if (given_.has_served()) return;
      given_.named_like(image.pid                         ? perf_map_path(*image.pid)
                        : image.kind == ImageKind::kernel ? "vmlinux"
                                                          : recorded_path_of(image));
      given_.named_like(image.path);
      given_.with_build_id(image.build_id);
    }
    // The halves of a split build are sought only for lines.
    if (given_.has_served() || given_.holds_split_dwarf()) return;
    recording_.diagnostics.add(
        Severity::warning, "symbols_unused",
        fmt::format("--symbols {} holds no binary of this recording; {}", join(given_.paths(), ", "),
                    recording_.images.empty() ? "it has raw addresses only, so add --slide"
                                              : "`corr info` lists those it needs"));
  }

  Recording& recording_;
  SymbolOptions options_;
  GivenFiles given_;
  Debuginfod servers_;
  SearchContext context_;
  Findings findings_;
  ImageReaders readers_;
  StackReader stacks_{recording_, readers_};

  std::optional<SymbolPlan> plan_;
  SwiftNames swift_;
  std::unordered_map<std::string, std::string> demangled_;
  SourceCache sources_{recording_, options_, readers_};
  std::vector<Descriptor> code_copies_;

  std::set<ImageId> images_with_gaps_;
  bool has_placed_ = false;
  bool has_checked_paths_ = false;
  std::map<ImageId, CallFrames> exception_tables_;
  std::uint64_t short_dumps_ = 0;
};

}  // namespace
}  // namespace corr::symbols

namespace corr {

std::unique_ptr<Symbolizer> Symbolizer::create(Recording& recording, const SymbolOptions& options) {
  return std::make_unique<symbols::LocalSymbolizer>(recording, options);
}

}  // namespace corr
