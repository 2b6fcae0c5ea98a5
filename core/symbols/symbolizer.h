// Finds and verifies a recording's binaries, and reads names, lines and instructions from them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/progress.h"
#include "core/model/binaries.h"
#include "core/model/counts.h"
#include "core/model/recording.h"
#include "core/symbols/function_data.h"

namespace corr {

struct SymbolOptions {
  std::vector<std::string> paths;  // Binaries, dSYMs, folders and unpacked perf archives.
  std::string sysroot;
  std::string kallsyms;
  std::string vmlinux;
  std::string kcore;
  std::optional<std::uint64_t> slide;  // For addresses that the recording places in no image.
  std::vector<std::pair<std::string, std::string>> source_map;  // Old prefix, new prefix.
  unsigned jobs = 0;
  Progress progress;  // Of downloads.
};

enum class SymbolDetail {
  functions,  // The real function only, without opening DWARF where a symbol table will do.
  positions,  // Also the innermost file and line, which a line table alone gives.
  lines,      // Also the chain of inlined calls, each with its line.
};

// What will be asked once the samples are counted.
struct SymbolPlan {
  SymbolDetail detail = SymbolDetail::lines;
  bool covers_every_image = true;  // If not, only the hottest rows.
};

// Binaries are sought when first needed; problems with them go to the recording's diagnostics.
class Symbolizer : public Binaries {
 public:
  // The recording may grow while this lives. Throws Error for an option that names an unreadable path.
  static std::unique_ptr<Symbolizer> create(Recording& recording, const SymbolOptions& options);

  // Gives an image to each location that has none and that the options' slide places in a given binary.
  virtual void place_raw_addresses() = 0;

  // Lets the tables of expected images load while the samples are read.
  virtual void plan(const SymbolPlan& /*plan*/) {}

  // One symbol per location, demangled. Falls back on the recording's own names.
  virtual std::vector<Symbol> resolve(std::span<const LocationId> locations, SymbolDetail detail) = 0;

  // Call last, with the event that is shown. The messages about binaries then say what share of its samples
  // each concerns, and notes that concern next to none are withdrawn.
  virtual void weigh(const EventCounts& /*event*/) {}

  virtual ImageStatus status_of(ImageId image) = 0;

  // The function around a location; absent when its code is not available.
  virtual std::optional<Listing> disassemble(LocationId location) = 0;

  // The one instruction of that listing that holds the location, without its frames or its target's name.
  virtual std::optional<Instruction> instruction_at(LocationId /*location*/) { return std::nullopt; }

  // The bytes of that listing.
  virtual std::optional<FunctionCode> code_around(const Location& /*location*/) { return std::nullopt; }

  // The variables of that function; absent without debug information.
  virtual std::optional<FunctionData> data_around(const Location& /*location*/, DataSearch /*search*/) {
    return std::nullopt;
  }

  // Adds the lines of `file` from `first` to `last` to `text`, if the file can be found.
  virtual void read_source(const std::string& file, std::uint32_t first, std::uint32_t last,
                           SourceText& text) = 0;
};

}  // namespace corr
