#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/perf/bench.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace corr::bench {
namespace {

using Command = std::vector<std::string>;

// The quickest form of the report: without these, perf also builds call graphs, which corr is not asked for.
Command perf_report(const std::string& data) {
  return {"perf", "report", "--stdio", "-s", "dso,sym", "--no-children", "-g", "none", "-i", data};
}

// For each image, its samples and then those of its busy functions. The tools spell C++ names differently,
// and treat the odd sample between functions differently.
using ImageCounts = std::map<std::string, std::vector<std::uint64_t>>;

void add_function(ImageCounts& counts, std::string_view image, std::uint64_t samples, bool is_named) {
  constexpr std::uint64_t busy = 1000;
  // The tools name the kernel and code that has no file differently.
  const bool is_file = !image.empty() && !image.starts_with('[') && !image.starts_with("memfd:");
  std::vector<std::uint64_t>& list =
      counts.try_emplace(std::string(is_file ? image : "other"), 1).first->second;
  list.front() += samples;
  if (!is_named || samples < busy || !std::string_view(CORR_WORKLOAD).ends_with(image)) return;
  list.insert(std::upper_bound(list.begin() + 1, list.end(), samples), samples);
}

std::uint64_t check_counts(const std::string& data) {
  Command peer = perf_report(data);
  peer.insert(peer.end(), {"-q", "-F", "sample,dso,sym", "-t", "\t", "-w", "12,100,100"});
  ImageCounts theirs;
  const std::string table = output_of(peer);
  for (const std::string_view line : split(table, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() < 3) continue;
    const bool is_named = cells[2].find("] 0x") == std::string_view::npos;
    add_function(theirs, trim(cells[1]), parse_unsigned(trim(cells[0])).value(), is_named);
  }
  const auto report =
      nlohmann::json::parse(output_of({CORR_PROGRAM, "pmi", "--by=function", "--format=json", data}));
  ImageCounts ours;
  for (const auto& row : report["rows"]) {
    add_function(ours, row["image"].is_null() ? "" : row["image"].get<std::string>(), row["samples"],
                 !row["function"].is_null());
  }
  if (ours != theirs) {
    throw Error(data, fmt::format("the counts differ\ncorr: {}\nperf: {}", nlohmann::json(ours).dump(),
                                  nlohmann::json(theirs).dump()));
  }
  return report["totals"]["samples"];
}

void compare_on(const std::string& title, const std::string& data, const Command& recording, int runs,
                const std::vector<Command>& more_reports = {}) {
  record_once(data, recording);
  cost_in_child([&] {
    fmt::print("\n{}: {}, {:.1f} MB; the counts equal perf's\n\n", title,
               counted(check_counts(data), "sample"),
               static_cast<double>(std::filesystem::file_size(data)) / 1e6);
  });
  std::vector<Command> reports{{"pmi", "--by", "function"}, {"pmi", "--by", "pc"}, {"pmi", "--by", "line"}};
  reports.insert(reports.end(), more_reports.begin(), more_reports.end());
  print_against_peer(runs, perf_report(data), reports, CORR_PROGRAM, data);
}

// Where perf keeps copies of what it records, the kernel's names among them. Not the user's own.
void use_build_id_cache(const std::string& folder) {
  ::setenv("PERF_BUILDID_DIR", folder.c_str(), 1);
}

}  // namespace

void record_once(const std::string& data, const std::vector<std::string>& arguments) {
  if (std::filesystem::exists(data)) return;
  Command command{"perf", "--buildid-dir", std::getenv("PERF_BUILDID_DIR"), "record"};
  command.insert(command.end(), {"-q", "--no-bpf-event", "-m", "4096", "-o", data});
  command.insert(command.end(), arguments.begin(), arguments.end());
  output_of(command);
}

void compare_with_perf(const std::string& folder) {
  use_build_id_cache(folder + "/cache");
  compare_on(
      "A program in two processes, with call graphs", folder + "/program.data",
      {"-g", "-e", "cpu-clock/period=20000/u", "--", "sh", "-c", R"("$0" 10 & "$0" 10; wait)", CORR_WORKLOAD},
      15, {{"pmi", "--by", "function", "--jobs", "1"}});
  fmt::print("\nThe same, as a call tree\n\n");
  print_against_peer(3, {"perf", "report", "--stdio", "--children", "-i", folder + "/program.data"},
                     {{"pmi", "--tree"}}, CORR_PROGRAM, folder + "/program.data");
  const Command everything{"-a", "-g", "-e", "cpu-clock/period=20000/",
                           "--", "sh", "-c", "seq 2500 | xargs -P 2 -n 1 sh -c 'ls / >/dev/null; :'"};
  compare_on("The whole system, with 5,000 short processes", folder + "/system.data", everything, 9,
             {{"pmi", "--by", "pc", "--format", "json", "--top", "20"}});
  use_build_id_cache(folder + "/no-cache");
  compare_on("The same, without perf's build-id cache", folder + "/system.data", everything, 9);
  fmt::print("| `cat /proc/kallsyms` | {:.4f} | | | |\n", best_cost_of({"cat", "/proc/kallsyms"}).seconds);
}

}  // namespace corr::bench
