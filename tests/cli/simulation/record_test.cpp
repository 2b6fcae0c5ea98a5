#include <filesystem>
#include <map>
#include <sstream>

#include "core/base/input_file.h"
#include "core/base/text.h"
#include "tests/cli/simulation/simulated.h"

namespace corr::test {
namespace {

std::uint64_t hottest_instruction_in(const std::string& recording, const std::string& function) {
  const nlohmann::json report = corr_json({"pmi", recording, "--top", "0"});
  for (const auto& row : report["rows"]) {
    if (row["function"] == function) return row["weight"];
  }
  return 0;
}

// Instructions by address, read in the plainest way from a file without compression.
std::map<std::string, std::uint64_t> plain_reading(const std::string& path, const std::string& object) {
  std::map<std::string, std::uint64_t> counts;
  std::istringstream file(read_text_file(path, 1 << 26));
  bool is_wanted = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("ob=")) is_wanted = line.ends_with(object);
    if (line.starts_with("calls=")) {
      std::getline(file, line);
    } else if (const auto fields = split(line, ' ');
               is_wanted && line.starts_with("0x") && fields.size() > 2) {
      counts[std::string(fields[0])] += *parse_unsigned(fields[2]);
    }
  }
  return counts;
}

}  // namespace

TEST_CASE("each instruction of every thread and child is counted once, and the exit status is kept") {
  if (!has_valgrind()) return;
  const TemporaryDirectory folder;
  const std::string all = folder / "100%.callgrind";
  CHECK(run_corr({"record", "--simulate", "-o", all, "--", workload_path("family")}).exit_status == 7);
  // A loop that tests first does so once more for each of the five calls.
  const std::uint64_t times = hottest_instruction_in(all, "work(int)");
  CHECK((times == 12345 || times == 12350));

  const std::string only = folder / "only.callgrind";
  run_corr(
      {"record", "--only", "set_up", "--cache", "d1=48K,12,64", "-o", only, "--", workload_path("family")});
  CHECK(hottest_instruction_in(only, "work(int)") / 2 == 5000);
  CHECK(corr_json({"pmi", only, "--by", "function"})["rows"].size() == 2);
  CHECK(contains(run_corr({"info", only}).output, "49152 B, 64 B, 12-way"));
}

TEST_CASE("Callgrind's own compressed parts read as the uncompressed ones do") {
  if (!has_valgrind()) return;
  const TemporaryDirectory folder;
  for (const std::string compress : {"yes", "no"}) {
    output_of({"valgrind", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=" + compress,
               "--combine-dumps=yes", "--dump-every-bb=50000", "--compress-pos=" + compress,
               "--compress-strings=" + compress, "--callgrind-out-file=" + (folder / compress),
               workload_path("grid")});
  }
  const auto expected = plain_reading(folder / "no", "/grid");
  std::map<std::string, std::uint64_t> counts;
  const nlohmann::json report =
      corr_json({"pmi", folder / "yes", "--by", "address", "--image", "grid", "--top", "0"});
  for (const auto& row : report["rows"]) counts[row["address"]] = row["weight"];
  CHECK(expected.size() > 20);
  CHECK(counts == expected);
}

TEST_CASE("a rebuilt binary is noticed, and the recording's own names are used") {
  if (!has_valgrind()) return;
  const TemporaryDirectory folder;
  const std::string program = folder / "app";
  std::filesystem::copy_file(workload_path("grid"), program);
  const std::string recording = simulate(folder / "run", {program});
  std::filesystem::copy_file(workload_path("stack"), program,
                             std::filesystem::copy_options::overwrite_existing);
  const nlohmann::json report = corr_json({"pmi", recording, "--by", "function"});
  CHECK(diagnostic_count(report, "binary_mismatch") == 1);
  CHECK(report["rows"][0]["function"] == "walk_columns(unsigned int)");
  CHECK(contains(run_corr({"pmi", recording}).errors,
                 "% of the samples have no instructions to show, because"));
}

TEST_CASE("each process has the build that it ran, whatever is at its path by the end") {
  if (!has_valgrind()) return;
  const TemporaryDirectory folder;
  const std::string grid = workload_path("grid");
  int runs = 0;
  const auto record = [&](const std::string& script) {
    return simulate(folder / std::to_string(++runs),
                    {"sh", "-c", script, folder / "app", grid, workload_path("stack")});
  };
  const auto hottest_in = [](const std::string& recording, std::vector<std::string> words = {}) {
    words.insert(words.begin(), {"pmi", recording, "--function", "walk_columns", "--top", "1"});
    return corr_json(words)["rows"][0];
  };
  const nlohmann::json alone = hottest_in(record(R"(cp "$1" "$0"; "$0"; chmod +x "$0")"));
  CHECK(alone["image"] == "app");
  CHECK(alone["instruction"].is_string());
  for (const bool runs_both : {false, true}) {
    const std::string recording =
        record(R"(cp "$1" "$0"; "$0"; cp "$2" "$0")" + std::string(runs_both ? R"(; "$0")" : ""));
    CHECK(hottest_in(recording)["image"] == (runs_both ? "app (deleted)" : "app"));
    CHECK(hottest_in(recording)["weight"] == alone["weight"]);
    CHECK(hottest_in(recording)["instruction"].is_null());
    CHECK(hottest_in(recording, {"--symbols", grid})["instruction"] == alone["instruction"]);
  }
}

TEST_CASE("what cannot be simulated is refused with its cause") {
  const TemporaryDirectory folder;
  const auto error_of_recording = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"record", "--simulate", "-o", folder / "run"});
    const ProcessResult result = run_corr(words);
    CHECK(result.exit_status >= 2);
    CHECK(std::filesystem::is_empty(folder.path()));
    return result.errors;
  };
  CHECK(contains(error_of_recording({"--valgrind", folder / "none", "--", "true"}), "Install the valgrind"));
  CHECK(contains(error_of_recording({"--cache", "D1=48K,8,64", "--", "true"}), "power of two"));
  CHECK(contains(error_of_recording({"--event", "PAGE_FAULT", "--", "true"}), "cannot be simulated"));
  CHECK(contains(error_of_recording({"--period", "5", "--", "true"}), "options for sampling"));
  if (!has_valgrind()) return;
  CHECK(contains(error_of_recording({"--only", "absent", "--", "true"}), "no function named absent ran"));
#ifdef __x86_64__
  const TemporaryDirectory sources;
  write_file(sources / "wide.c", "int main(void) { __asm__(\"vpaddd %zmm0, %zmm1, %zmm2\"); }\n");
  output_of({"cc", sources / "wide.c", "-o", sources / "wide"});
  CHECK(contains(error_of_recording({"--", sources / "wide"}), "an instruction that Valgrind lacks"));
#endif
}

}  // namespace corr::test
