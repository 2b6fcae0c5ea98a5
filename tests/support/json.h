// Running corr for its JSON. Apart from support.h because the JSON library is slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace corr::test {

inline nlohmann::json corr_json(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), build_path("corr"));
  arguments.insert(arguments.end(), {"--format", "json"});
  return nlohmann::json::parse(output_of(arguments));
}

// The count of a diagnostic in a report; 0 when it is absent.
inline std::uint64_t diagnostic_count(const nlohmann::json& report, std::string_view code) {
  std::uint64_t count = 0;
  for (const auto& diagnostic : report.at("diagnostics")) {
    if (diagnostic.at("code") == code) count += diagnostic.at("count").get<std::uint64_t>();
  }
  return count;
}

}  // namespace corr::test
