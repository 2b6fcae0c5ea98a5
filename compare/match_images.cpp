#include "compare/match_images.h"

#include <fmt/core.h>

#include <algorithm>

#include "compare/system_code.h"

namespace corr {
namespace {

struct ImageUse {
  std::set<std::string_view> functions;
  std::uint64_t samples = 0;
  double weight = 0;
  double named_weight = 0;
  bool may_be_renamed = false;
};

using ImageUses = std::map<std::string, ImageUse>;

std::string name_without_version(const Image* image) {
  if (image == nullptr) return {};
  if (image->kind == ImageKind::kernel) return "[kernel]";
  const std::string name = image->name();
  const std::size_t version = name.find(".so.");
  return version == std::string::npos ? name : name.substr(0, version + 3);
}

// Heaviest first.
std::vector<std::string> images_only_in(const ImageUses& side, const ImageUses& other) {
  std::vector<std::string> names;
  for (const auto& [name, use] : side) {
    if (use.may_be_renamed && !other.contains(name)) names.push_back(name);
  }
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return side.at(name).weight; });
  return names;
}

// From an image's new name to its old one.
std::map<std::string, std::string> find_renamed_images(const BothSides<ImageUses>& uses) {
  std::map<std::string, std::string> renamed;
  std::vector<std::string> candidates = images_only_in(uses[0], uses[1]);
  for (const std::string& name : images_only_in(uses[1], uses[0])) {
    if (candidates.empty()) break;
    const ImageUse& use = uses[1].at(name);
    const auto shared_functions = [&](const std::string& candidate) {
      const ImageUse& old = uses[0].at(candidate);
      return std::ranges::count_if(use.functions,
                                   [&](auto function) { return old.functions.contains(function); });
    };
    const auto best = std::ranges::max_element(candidates, {}, shared_functions);
    if (shared_functions(*best) == 0 && !use.functions.empty() && !uses[0].at(*best).functions.empty())
      continue;
    renamed[name] = *best;
    candidates.erase(best);
  }
  return renamed;
}

bool has_lost_its_names(const ImageUse& use, const ImageUse& other) {
  // A stripped binary still names its exported functions and call stubs, and a few samples prove nothing.
  constexpr double least_weight_ratio = 0.1;
  constexpr std::uint64_t least_samples = 20;
  return std::min(use.samples, other.samples) >= least_samples && use.named_weight < 0.05 * use.weight &&
         other.named_weight > 0.5 * other.weight && use.weight > least_weight_ratio * other.weight;
}

}  // namespace

const Image* image_of(const Profile& profile, LocationId location) {
  const ImageId image = profile.recording.locations[location].image;
  return image == ImageId::none ? nullptr : &profile.recording.images[image];
}

ImageMatches::ImageMatches(const BothSides<std::vector<SampledRun>>& runs, Diagnostics& diagnostics) {
  BothSides<ImageUses> uses;
  for (const std::size_t side : both_sides) {
    for (const SampledRun& run : runs[side]) {
      for (const auto& [location, tally] : run.locations) {
        const Image* image = image_of(*run.profile, location);
        const auto [entry, is_new] = keys_.try_emplace(image);
        if (is_new) entry->second = name_without_version(image);
        ImageUse& use = uses[side][entry->second];
        if (is_new) use.may_be_renamed = image != nullptr && system_group_of(*image, {}).empty();
        const std::string_view function = run.profile->function_of(location);
        use.samples += tally.samples;
        use.weight += static_cast<double>(tally.weight);
        if (function.empty()) continue;
        use.functions.insert(function);
        use.named_weight += static_cast<double>(tally.weight);
      }
    }
  }

  const std::map<std::string, std::string> renamed = find_renamed_images(uses);
  const auto old_name = [&](const std::string& name) {
    return renamed.contains(name) ? renamed.at(name) : name;
  };
  for (auto& [image, key] : keys_) key = old_name(key);
  for (const auto& [name, after] : uses[1]) {
    const auto before = uses[0].find(old_name(name));
    if (before == uses[0].end()) continue;
    const bool lost_after = has_lost_its_names(after, before->second);
    if (!lost_after && !has_lost_its_names(before->second, after)) continue;
    nameless_.insert(before->first);
    diagnostics.add(
        Severity::warning, "symbols_on_one_side",
        fmt::format("{} has no function names in the {} runs, so it is compared as a whole; give its "
                    "binary with --symbols, or take snapshots while it exists",
                    lost_after ? name : before->first, lost_after ? "new" : "base"));
  }
}

}  // namespace corr
