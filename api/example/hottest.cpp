// hottest EVENT RECORDING [BASELINE] lists the five hottest instructions, and any function that regressed.
#include <corr/corr.h>

#include <algorithm>
#include <iostream>

namespace {

void list_hottest(const std::string& event, const std::string& path) {
  corr::api::Recording recording(path);
  corr::api::CountOptions options;
  options.event = event;
  corr::api::Counts counts = recording.count(options);

  std::cout << counts.samples << " samples of " << counts.event << '\n';
  counts.rows.resize(std::min<std::size_t>(counts.rows.size(), 5));
  for (const corr::api::Row& row : counts.rows) {
    const corr::api::Place& place = row.place;
    std::cout << row.samples << '\t' << place.image << "+0x" << std::hex << place.offset.value_or(0)
              << std::dec << '\t' << place.function << '\t' << place.file << ':' << place.line << '\n';
  }
  for (const corr::api::Diagnostic& diagnostic : counts.diagnostics) std::cerr << diagnostic.message << '\n';
}

bool list_regressions(const std::string& event, const std::string& path, const std::string& baseline) {
  corr::api::CompareOptions options;
  options.event = event;
  const corr::api::Comparison comparison = corr::api::compare({baseline}, {path}, options);
  for (const corr::api::Change& row : comparison.rows) {
    if (row.verdict != corr::api::Verdict::regressed) continue;
    std::cout << row.place.function << " regressed from " << row.before << " to " << row.after << '\n';
  }
  return comparison.verdict == corr::api::Verdict::regressed;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::cerr << "usage: hottest EVENT RECORDING [BASELINE]\n";
    return 2;
  }
  try {
    list_hottest(argv[1], argv[2]);
    return argc == 4 && list_regressions(argv[1], argv[2], argv[3]) ? 1 : 0;
  } catch (const corr::api::Error& error) {
    std::cerr << error.what() << '\n';
    return 3;
  }
}
