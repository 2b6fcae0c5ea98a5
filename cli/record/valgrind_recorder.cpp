// Drives Valgrind's Callgrind.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "cli/record/part_keeper.h"
#include "cli/record/simulation.h"
#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/model/event_names.h"

namespace corr::record {
namespace {

constexpr std::string_view log_prefix = "valgrind.log.";

// Valgrind expands %p to the process id.
std::string pattern_for(const std::filesystem::path& folder, std::string_view prefix) {
  std::string pattern;
  for (const char letter : (folder / prefix).string()) pattern.append(letter == '%' ? 2 : 1, letter);
  return pattern + "%p";
}

std::vector<std::string> files_in(const std::filesystem::path& folder, std::string_view prefix) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(prefix)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::string log_at(const std::string& path) {
  constexpr std::uint64_t end_worth_reading = 16384;
  const InputFile log = InputFile::open_raw(path);
  const std::uint64_t size = std::min(log.size(), end_worth_reading);
  return log.read(log.size() - size, size);
}

// From `start` to the end of its line; empty if it is not there.
std::string_view line_from(std::string_view log, std::string_view start) {
  const std::string_view rest = log.substr(std::min(log.find(start), log.size()));
  return rest.substr(0, rest.find('\n'));
}

void require_simulated_event(const std::string& name) {
  IdVector<EventId, Event> events;
  for (const std::string_view native : split("Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim", ' '))
    events.add({.name = std::string(native), .kind = EventKind::simulated, .samples = 1});
  if (!choose_event(events, name).events.empty()) return;
  throw UsageError(
      name + " cannot be simulated",
      "--simulate counts INSTRUCTIONS, L1D_MISS, L1I_MISS, LLC_MISS, BRANCH and BRANCH_MISS. Leave it "
      "out to sample other events.");
}

class ValgrindRecorder final : public Recorder {
 public:
  ValgrindRecorder(const Request& request, Notify notify)
      : request_(request),
        notify_(std::move(notify)),
        valgrind_(request.simulation->valgrind.empty() ? "valgrind" : request.simulation->valgrind) {
    std::ranges::for_each(request.events, require_simulated_event);
    if (!request.dry_run && !find_program(valgrind_)) {
      throw Error(
          valgrind_, "was not found, and --simulate needs it",
          "Install the valgrind package, or name the program with --valgrind. It does not run on Apple "
          "silicon; there, leave out --simulate.");
    }
    options_ = callgrind_options(request);
  }

  // By hand, each process leaves files of its own, which corr reads together.
  std::vector<std::string> script(const std::string& output) const override {
    return {shell_quoted(command_with({"--callgrind-out-file=" + pattern_for({}, output + '.')}))};
  }

  Outcome record(const std::string& output) const override {
    const std::filesystem::path folder = std::filesystem::path(output).parent_path();
    RunningBuilds builds;
    auto keeper = std::make_unique<PartKeeper>(folder, builds);
    const ProcessResult result =
        run_process(command_with({"--callgrind-out-file=" + pattern_for(folder, counts_prefix),
                                  "--log-file=" + pattern_for(folder, log_prefix)}),
                    {.environment = {stack_padding(request_.command)}, .interactive = true});
    keeper.reset();
    const std::vector<std::string> logs = files_in(folder, log_prefix);
    for (const std::string& log : logs) refuse_unknown_instruction(log_at(log));

    std::uint64_t instructions = 0;
    try {
      instructions = join_parts(finished_parts(folder), builds, request_.simulation->only, output);
    } catch (const Malformed& problem) {
      const std::string said = logs.empty() ? "" : std::string(trim(log_at(logs.front())));
      throw Error(
          request_.output, fmt::format("{} (exit status {})", problem.cause(), result.exit_status),
          "Check that the disk has free space, and that nothing killed the program. To see Valgrind's own "
          "messages, run the command that --dry-run shows." +
              (said.empty() ? "" : "\n" + said));
    }
    if (instructions == 0 && !request_.simulation->only.empty()) {
      throw Error(request_.output,
                  fmt::format("no function named {} ran, so nothing was counted", request_.simulation->only),
                  "Check the name, and keep the function from being inlined with __attribute__((noinline)).");
    }
    Outcome outcome{.contents = counted(instructions, "simulated instruction")};
    if (result.signal == SIGINT) {
      outcome.end = Outcome::End::interrupted;
    } else {
      outcome.exit_status = result.exit_status;
      outcome.signal = result.signal;
    }
    return outcome;
  }

  std::string_view extension() const override { return ".callgrind"; }

 private:
  std::vector<std::string> command_with(const std::vector<std::string>& outputs) const {
    std::vector<std::string> command{valgrind_};
    for (const auto* words : {&options_, &outputs})
      command.insert(command.end(), words->begin(), words->end());
    command.emplace_back("--");
    command.insert(command.end(), request_.command.begin(), request_.command.end());
    return command;
  }

  // A program may try an instruction and handle the signal, so only one that ended a process is an error.
  void refuse_unknown_instruction(const std::string& log) const {
    const std::string_view instruction = line_from(log, "unhandled instruction");
    if (instruction.empty() || log.find("default action of signal 4") == std::string::npos) return;
    throw Error(
        request_.command.front(),
        fmt::format("uses an instruction that Valgrind lacks, {} ({})", line_from(log, "at 0x"), instruction),
        "Build it without -march=native or AVX-512, as with -march=x86-64-v3; or leave out --simulate.");
  }

  // Callgrind creates a process's file as it starts, and fills it as it ends, or those of its threads.
  std::vector<std::string> finished_parts(const std::filesystem::path& folder) const {
    std::vector<std::string> parts = files_in(folder, counts_prefix);
    std::uint64_t unfinished = 0;
    std::erase_if(parts, [&](const std::string& path) {
      if (std::filesystem::file_size(path) > 0) return false;
      if (!std::filesystem::exists(path + "-01")) ++unfinished;
      return true;
    });
    if (parts.empty()) throw Malformed("Valgrind wrote no counts");
    if (unfinished > 0) {
      notify_(Severity::warning,
              fmt::format(
                  "the counts leave out {} of the processes, killed by SIGKILL or still running at the end; "
                  "let each end by itself, and wait for it",
                  unfinished));
    }
    return parts;
  }

  const Request& request_;
  Notify notify_;
  std::string valgrind_;
  std::vector<std::string> options_;
};

}  // namespace

std::unique_ptr<Recorder> valgrind_recorder(const Request& request, const Notify& notify) {
  return std::make_unique<ValgrindRecorder>(request, notify);
}

}  // namespace corr::record
