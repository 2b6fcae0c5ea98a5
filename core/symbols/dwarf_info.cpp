// Spreads questions over the compilation units of a file.
#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/symbols/debug_info.h"
#include "core/symbols/dwarf_data.h"
#include "core/symbols/dwarf_unit.h"
#include "core/symbols/unit_ranges.h"

namespace corr::symbols {
namespace {

// A parsed unit takes several times its size in the file. A few are worth keeping for the next question.
constexpr std::size_t most_units_kept = 32;

class DwarfInfo final : public DebugInfo {
 public:
  DwarfInfo(Object object, DebugPlaces places, unsigned jobs)
      : places_(std::move(places)),
        file_(DwarfFile::open(std::move(object), jobs,
                              places_.supplement ? DwarfFile::open(places_.supplement, jobs) : nullptr)),
        ranges_(*file_),
        split_(places_) {}

  std::vector<Frames> frames_at(std::span<const LinkAddress> addresses, unsigned jobs) override {
    std::map<std::uint64_t, std::vector<std::size_t>> by_unit;
    for (std::size_t index = 0; index < addresses.size(); ++index) {
      if (const auto unit = unit_at(addresses[index], jobs)) by_unit[*unit].push_back(index);
    }
    std::vector<Job> work;
    work.reserve(by_unit.size());
    for (auto& [offset, indexes] : by_unit) work.push_back({offset, &units_[offset], std::move(indexes)});

    std::vector<Frames> frames(addresses.size());
    parallel_for(work.size(), jobs, [&](std::size_t number) {
      Job& job = work[number];
      DwarfUnit& unit = parsed(*job.unit, job.offset, work.size() == 1 ? jobs : 1);
      for (const std::size_t index : job.indexes) frames[index] = unit.frames_at(addresses[index]);
      job.problem = unit.problem();
      if (!unit.is_sound()) {
        for (const std::size_t index : job.indexes) frames[index].clear();
      }
      if (work.size() > most_units_kept) job.unit->reset();
    });
    for (const Job& job : work) note(job.problem);
    return frames;
  }

  std::optional<AddressRange> function_around(LinkAddress address) override {
    const auto offset = unit_at(address, 1);
    return offset ? parsed(units_[*offset], *offset, 1).function_around(address) : std::nullopt;
  }

  std::optional<FunctionData> data_around(LinkAddress address, DataSearch search, unsigned jobs) override {
    try {
      return data(search, jobs).data_around(address);
    } catch (const Malformed& damage) {
      note(damage_in(file_->object->path, damage.cause(), Lack::fields));
      return std::nullopt;
    }
  }

  std::optional<StaticVariable> static_at(LinkAddress address) override {
    return data(DataSearch::thorough, 1).static_at(value_of(address), nullptr);
  }

  std::optional<bool> was_compiled_from(const std::string& file, std::string_view text) const override {
    return names_.was_compiled_from(file, text);
  }

 private:
  struct Job {
    std::uint64_t offset = 0;
    std::unique_ptr<DwarfUnit>* unit = nullptr;
    std::vector<std::size_t> indexes;  // Of its addresses.
    std::optional<Problem> problem;
  };

  DwarfUnit& parsed(std::unique_ptr<DwarfUnit>& slot, std::uint64_t offset, unsigned jobs) {
    if (!slot) slot = std::make_unique<DwarfUnit>(*file_, offset, split_, names_, jobs);
    return *slot;
  }

  DwarfData& data(DataSearch search, unsigned jobs) {
    if (!data_)
      data_.emplace(
          *file_, split_, [this, jobs](LinkAddress address) { return unit_at(address, jobs); }, search, jobs);
    return *data_;
  }

  std::optional<std::uint64_t> unit_at(LinkAddress address, unsigned jobs) {
    const std::optional<std::uint64_t> unit = ranges_.unit_at(address, jobs);
    if (!unit && ranges_.is_damaged())
      note(damage_in(file_->object->path, "some of its units cannot be read", Lack::lines));
    return unit;
  }

  DebugPlaces places_;
  std::shared_ptr<const DwarfFile> file_;
  UnitRanges ranges_;
  SplitDwarf split_;
  mutable DwarfNames names_;
  std::map<std::uint64_t, std::unique_ptr<DwarfUnit>> units_;  // By offset; null once discarded.
  std::optional<DwarfData> data_;
};

}  // namespace

std::unique_ptr<DebugInfo> open_dwarf(Object object, DebugPlaces places, unsigned jobs) {
  return std::make_unique<DwarfInfo>(std::move(object), std::move(places), jobs);
}

}  // namespace corr::symbols
