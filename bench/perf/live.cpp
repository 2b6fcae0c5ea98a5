#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "bench/perf/bench.h"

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

void compare_on(const std::string& title, const std::string& data, const Command& recording) {
  if (!std::filesystem::exists(data)) {
    Command command{"perf", "record", "-qN", "--no-bpf-event", "-m", "4096", "-o", data};
    command.insert(command.end(), recording.begin(), recording.end());
    output_of(command);
  }
  cost_in_child([&] {
    fmt::print("\n{}: {}, {:.1f} MB; the counts equal perf's\n\n", title,
               counted(check_counts(data), "sample"),
               static_cast<double>(std::filesystem::file_size(data)) / 1e6);
  });
  const Cost peer = best_cost_of(perf_report(data));
  fmt::print("| Command | Seconds | MiB | Times faster | Share of memory |\n|---|---|---|---|---|\n");
  fmt::print("| `perf report -s dso,sym` | {:.3f} | {:.0f} | | |\n", peer.seconds, peer.mebibytes);
  for (const char* by : {"function", "pc", "line"}) {
    const Cost own = best_cost_of({CORR_PROGRAM, "pmi", "--by", by, data});
    fmt::print("| `corr pmi --by {}` | {:.3f} | {:.0f} | {:.1f} | {:.2f} |\n", by, own.seconds, own.mebibytes,
               peer.seconds / own.seconds, own.mebibytes / peer.mebibytes);
  }
}

}  // namespace

void compare_with_perf(const std::string& folder) {
  compare_on("One program with call graphs", folder + "/program.data",
             {"-g", "-e", "cpu-clock/period=20000/u", "--", CORR_WORKLOAD, "50"});
  compare_on("A tiny recording", folder + "/tiny.data",
             {"-g", "-e", "cpu-clock:u", "--", CORR_WORKLOAD, "0.01"});
  compare_on("The whole system, with 5,000 short processes", folder + "/system.data",
             {"-a", "-g", "-e", "cpu-clock/period=20000/", "--", "sh", "-c",
              "seq 2500 | xargs -P 2 -n 1 sh -c 'ls / >/dev/null; :'"});
}

}  // namespace corr::bench
