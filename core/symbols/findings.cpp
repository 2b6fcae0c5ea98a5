#include "core/symbols/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/symbols/debuginfod.h"
#include "core/symbols/files.h"
#include "core/symbols/host.h"

namespace corr::symbols {
namespace {

// A system-wide recording from another machine can lack hundreds.
constexpr std::size_t max_images_named = 3;
constexpr std::size_t most_findings_published_at_once = 100;
constexpr double least_share_worth_a_note = 0.01;

constexpr const char* kernel_advice =
    "Copy /proc/kallsyms as root on the recorded machine and pass it with --kallsyms, or pass --vmlinux";

// Rounded so that neither a few samples nor nearly all look like none or all.
std::string share_in_words(double share) {
  if (share < 0.01) return "under 1% of the samples";
  return fmt::format("{}% of the samples", share == 1 ? 100 : std::min(99L, std::lround(share * 100)));
}

std::string_view words_for(Lack lack) {
  switch (lack) {
    case Lack::names: return "have no function name";
    case Lack::lines: return "have no source line";
    case Lack::code: return "have no instructions to show";
    case Lack::inlines: return "may lack their inlined functions";
    case Lack::callers: return "may lack callers";
    case Lack::fields: return "may lack their types and fields";
    case Lack::proof: break;
  }
  return "have unverified names";
}

}  // namespace

void Findings::add_search(ImageId id, const FoundImage& found) {
  const Image& image = recording_.images[id];
  if (found.status.state == ImageState::not_sought) return;
  if (found.search_problem) add_problem(id, *found.search_problem);
  if (found.status.state == ImageState::missing) return add_absent(id);
  if (!found.is_usable()) return add_refusal(id, found);
  if (!found.stale_debug_file.empty()) {
    add({Severity::warning,
         "debug_file_mismatch",
         id,
         {Lack::lines,
          fmt::format("{} does not belong to the recorded build of {}{}", found.stale_debug_file,
                      image.name(), image.build_id.empty() ? "" : " (" + image.build_id + ')'),
          fmt::format("Pass that build's {} with --symbols", is_apple() ? "dSYM" : "debug file")}});
  }
  // Callgrind, which alone gives link addresses, never has ids.
  if (found.status.state == ImageState::unverified && !image.pid &&
      image.addressing == Addressing::file_offset) {
    add({Severity::note,
         "binary_unverified",
         id,
         {Lack::proof, "has no build id to compare"},
         image.name(),
         "have no build id to compare"});
  }
}

void Findings::add_absent(ImageId id) {
  const Image& image = recording_.images[id];
  const auto warned = std::ranges::count(findings_, "binary_missing", &Finding::code);
  if (image.kind == ImageKind::anonymous) {
    if (!image.pid) return;
    add({Severity::note,
         "jit_names_missing",
         id,
         {Lack::names, "ran generated code and left no names for it",
          "Record again with the runtime's perf support on, such as node --perf-prof or java "
          "-XX:+DumpPerfMapAtExit, "
          "or pass its perf-PID.map or jit-PID.dump with --symbols"},
         fmt::format("process {}", *image.pid),
         "ran generated code and left no names for it"});
  } else if (!is_apple() && (image.kind == ImageKind::kernel || image.kind == ImageKind::kernel_module)) {
    add({Severity::note,
         "kernel_symbols_missing",
         id,
         {Lack::names, "has no symbols here", kernel_advice},
         image.kind == ImageKind::kernel ? "the recorded kernel" : image.name(),
         "have no symbols here"});
  } else if (is_apple() || is_system_path(image.path) ||
             static_cast<std::size_t>(warned) >= max_images_named) {
    add({Severity::note,
         "binaries_not_found",
         id,
         {Lack::names, "is not on this machine",
          is_apple()
              ? "Pass binaries or dSYMs with --symbols"
              : "Run `perf archive` on the recorded machine and pass the unpacked archive with --symbols"},
         image.name(),
         "are not on this machine"});
  } else {
    add({Severity::warning,
         "binary_missing",
         id,
         {Lack::names, image.path + " was not found", "Pass it with --symbols"}});
  }
}

void Findings::add_refusal(ImageId id, const FoundImage& found) {
  const Image& image = recording_.images[id];
  const bool is_foreign = where_recorded(recording_.facts) != RecordedOn::this_host;
  const bool is_expected = is_system_path(found.refused) && (is_foreign || image.kind != ImageKind::file);
  if (is_expected && !found.was_given) return add_absent(id);
  add({Severity::warning,
       found.status.state == ImageState::mismatch ? "binary_mismatch" : "binary_unusable",
       id,
       {Lack::names, found.status.detail,
        image.kind == ImageKind::kernel && !is_apple()
            ? kernel_advice
            : fmt::format("Pass a copy of the recorded build{} with --symbols, or record again",
                          image.build_id.empty() ? ", under the same name," : "")}});
}

void Findings::add_stripped(ImageId id, const FoundImage& found) {
  const Image& image = recording_.images[id];
  if (image.kind == ImageKind::vdso) return;  // Nobody packages its debug file.
  if (is_system_path(image.path) && !is_apple()) {
    add({Severity::note,
         "system_binaries_stripped",
         id,
         {Lack::names, "is stripped",
          Debuginfod::could_be_enabled()
              ? "Install the debug package, or set DEBUGINFOD_URLS to your distribution's server"
              : "Install the debug package"},
         image.name(),
         "are stripped"});
  } else {
    add({Severity::warning,
         "binary_stripped",
         id,
         {Lack::names, found.status.binary + " is stripped",
          fmt::format("Pass its {} or an unstripped copy with --symbols",
                      is_apple() ? "dSYM" : "debug file")}});
  }
}

void Findings::add_no_lines(ImageId id, const FoundImage& found) {
  if (is_system_path(recording_.images[id].path)) return;
  add({Severity::note,
       "no_debug_info",
       id,
       {Lack::lines, "has no debug information",
        fmt::format("Build with -g and record again, or pass a {} with --symbols",
                    is_apple() ? "dSYM" : "debug file")},
       found.status.binary,
       "have no debug information"});
}

void Findings::add_problem(ImageId id, const Problem& problem) {
  add({Severity::warning, "debug_info_unusable", id, problem});
}

std::set<ImageId> Findings::images() const {
  std::set<ImageId> ids;
  for (const Finding& finding : findings_) ids.insert(finding.image);
  return ids;
}

void Findings::weigh(const std::function<double(ImageId, Lack)>& share_of) {
  for (Finding& finding : findings_) {
    Lack& lack = finding.problem.lack;
    finding.share = share_of(finding.image, lack);
    if (lack != Lack::names || is_system_path(recording_.images[finding.image].path)) continue;
    // A recording may have the names itself, and the lines too, so that the user's binary would add less.
    for (const auto& [lesser, detail] :
         {std::pair(Lack::lines, SymbolDetail::positions), {Lack::code, SymbolDetail::lines}}) {
      if (wanted_ < detail || finding.share >= least_share_worth_a_note) break;
      const double share = share_of(finding.image, lesser);
      if (share > finding.share && (finding.share == 0 || share >= least_share_worth_a_note)) {
        finding.share = share;
        lack = lesser;
      }
    }
  }
  publish();
}

void Findings::add(Finding finding) {
  const auto is_same = [&](const Finding& known) {
    return known.image == finding.image && known.problem.cause == finding.problem.cause;
  };
  if (std::ranges::any_of(findings_, is_same)) return;
  findings_.push_back(std::move(finding));
  is_stale_ = true;
  if (findings_.size() <= most_findings_published_at_once) publish();
}

void Findings::flush() {
  if (is_stale_) publish();
}

void Findings::publish() {
  is_stale_ = false;
  Diagnostics others;
  for (const Diagnostic& entry : diagnostics_) {
    if (!published_.contains(entry.message))
      others.add(entry.severity, entry.code, entry.message, entry.count);
  }
  diagnostics_ = std::move(others);
  published_.clear();

  std::map<std::tuple<std::string_view, Lack, std::string_view>, std::vector<const Finding*>> groups;
  for (const Finding& finding : findings_) {
    if (finding.severity != Severity::note || finding.share != 0)
      groups[{finding.code, finding.problem.lack, finding.problem.cause}].push_back(&finding);
  }
  for (const auto& [key, group] : groups) {
    const std::string message = message_of(group);
    if (message.empty()) continue;
    published_.insert(message);
    diagnostics_.add_once(group.front()->severity, group.front()->code, message);
  }
}

// Empty for a note that is not worth reading.
std::string Findings::message_of(std::vector<const Finding*> group) {
  std::ranges::stable_sort(group, std::greater(), &Finding::share);
  const Finding& first = *group.front();
  double share = 0;
  std::vector<std::string> subjects;
  std::set<std::string_view> seen;
  for (const Finding* finding : group) {
    share += finding->share.value_or(0);
    if (seen.insert(finding->subject).second) subjects.push_back(finding->subject);
  }
  if (first.share && first.severity == Severity::note && share < least_share_worth_a_note) return {};

  std::string message = first.problem.cause;
  if (subjects.size() > 1) {
    const std::size_t named = std::min(subjects.size() - 1, max_images_named);
    const std::string last =
        named + 1 == subjects.size() ? subjects.back() : fmt::format("{} more", subjects.size() - named);
    subjects.resize(named);
    message = fmt::format("{} and {} {}", join(subjects, ", "), last, first.plural);
  } else if (!first.subject.empty()) {
    message = first.subject + ' ' + message;
  }
  if (share > 0) {
    message = fmt::format("{} {}, because {}", share_in_words(std::min(share, 1.0)),
                          words_for(first.problem.lack), message);
  } else {
    message = fmt::format("some addresses {}, because {}", words_for(first.problem.lack), message);
  }
  return first.problem.advice.empty() ? message : message + ". " + first.problem.advice;
}

}  // namespace corr::symbols
