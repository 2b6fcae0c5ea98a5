#include "model/event_spelling.h"

#include <span>
#include <utility>

#include "base/text.h"

namespace corr {
namespace {

constexpr std::pair<std::string_view, std::string_view> perf_synonyms[] = {
    {"cpu-cycles", "cycles"},
    {"faults", "page-faults"},
    {"branch-instructions", "branches"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
};

// A colon also separates a tracepoint from its subsystem, so only known letters are modifiers.
bool is_modifier_list(std::string_view text) {
  return text.find_first_not_of("ukhpPGHSDIWebRUK") == std::string_view::npos;
}

bool is_config_term(std::string_view text) {
  return text.empty() || text.find('=') != std::string_view::npos || text.ends_with("inherit") ||
         text.ends_with("overwrite");
}

}  // namespace

EventSpelling::EventSpelling(std::string_view name) {
  name = name.substr(0, name.find('#'));
  std::string modifiers;
  if (const std::vector<std::string_view> parts = split(name, '/'); parts.size() >= 3) {
    modifiers = parts.back();
    const std::string_view first_term = split(parts[1], ',').front();
    name = is_config_term(first_term) ? parts[0] : first_term;
    if (!is_config_term(first_term)) pmu = to_lower(parts[0]);
  }
  const std::vector<std::string_view> pieces = split(name, ':');
  base = to_lower(pieces.front());
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    if (is_config_term(piece)) break;
    if (is_modifier_list(piece)) {
      modifiers += piece;
    } else {
      base += ':' + to_lower(piece);
    }
  }
  for (const auto& [synonym, usual] : perf_synonyms) {
    if (base == synonym) base = usual;
  }
  const auto has = [&](const char* letters) { return modifiers.find_first_of(letters) != std::string::npos; };
  if (has("uUkKh")) levels = (has("uU") ? 1 : 0) | (has("kK") ? 2 : 0) | (has("h") ? 4 : 0);
}

bool EventSpelling::is_disjoint_from(const EventSpelling& other) const {
  return (levels & other.levels) == 0 || (!pmu.empty() && !other.pmu.empty() && pmu != other.pmu);
}

}  // namespace corr
