// Drives `perf record`.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "linuxperf/perf_data.h"
#include "record/perf_events.h"

namespace corr::record {
namespace {

constexpr int perf_failed = 255;

class PerfRecorder final : public Recorder {
 public:
  PerfRecorder(const Request& request, Notify notify)
      : request_(request), notify_(std::move(notify)), perf_(request.perf.empty() ? "perf" : request.perf) {
    if (!request.dry_run && !find_program(perf_)) {
      throw Error(
          perf_, "was not found, and recording on Linux needs it",
          "Install linux-perf (Debian), linux-tools-generic (Ubuntu) or perf, or name it with --perf.");
    }
    event_arguments_ = perf_event_arguments(perf_, request, notify_);
  }

  std::vector<std::string> script(const std::string& output) const override {
    return {shell_quoted(command_for(output))};
  }

  Outcome record(const std::string& output) const override {
    const auto start = std::chrono::steady_clock::now();
    const ProcessResult result = run_process(command_for(output), {.interactive = true});
    const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;

    Outcome outcome{.contents = describe_recording(output, result)};
    // perf ends as its target did, and stops the target with SIGTERM when it is interrupted itself. Once its
    // limit is reached, `timeout` gives that signal as a status.
    const auto is_stop = [](int signal) { return signal == SIGINT || signal == SIGTERM; };
    const bool is_due =
        request_.time_limit && static_cast<Nanoseconds>(elapsed.count()) >= *request_.time_limit;
    if (is_due && is_stop(result.exit_status - 128)) {
      outcome.end = Outcome::End::time_limit;
    } else if (is_stop(result.signal)) {
      outcome.end = Outcome::End::interrupted;
    } else if (!request_.pid) {
      outcome.exit_status = result.exit_status;
      outcome.signal = result.signal;
    }
    return outcome;
  }

  std::string_view extension() const override { return ".data"; }

 private:
  std::vector<std::string> command_for(const std::string& output) const {
    std::vector<std::string> command;
    if (request_.time_limit) {
      command = {"timeout", "--foreground", "--preserve-status", "--signal=INT",
                 fmt::format("{}", static_cast<double>(*request_.time_limit) / 1e9)};
    }
    // Watching for BPF programs adds up to a second to every run.
    command.insert(command.end(), {perf_, "record", "--no-bpf-event", "--sample-cpu"});
    command.insert(command.end(), event_arguments_.begin(), event_arguments_.end());
    command.insert(command.end(), {"-o", output});
    if (request_.pid) {
      command.insert(command.end(), {"-p", std::to_string(*request_.pid)});
    } else {
      command.emplace_back("--");
      command.insert(command.end(), request_.command.begin(), request_.command.end());
    }
    return command;
  }

  // perf's own failures and its target's share one exit status, so the file has to tell them apart.
  std::string describe_recording(const std::string& path, const ProcessResult& result) const {
    const auto failure = [&] {
      return Error(request_.output,
                   fmt::format("perf made no usable recording (exit status {})", result.exit_status),
                   "perf's own message is above; --dry-run shows the command.");
    };
    std::unique_ptr<Source> source;
    try {
      source = linuxperf::open_perf_data(InputFile::open(path), {});
    } catch (const Error&) {
      throw failure();
    }
    const Recording& recording = source->recording();
    std::vector<std::string> parts;
    for (const Event& event : recording.events) {
      if (event.kind != EventKind::traced && event.samples > 0) {
        parts.push_back(fmt::format("{} of {}", counted(event.samples, "sample"), event.name));
      }
    }
    if (std::ranges::count(recording.events, EventKind::traced, &Event::kind) > 0) {
      parts.emplace_back("an instruction trace");
    }
    const bool is_unfinished = recording.diagnostics.first_damage() != nullptr;
    if (parts.empty() && is_unfinished && result.exit_status == perf_failed) throw failure();
    for (const Diagnostic& diagnostic : recording.diagnostics) {
      if (diagnostic.severity == Severity::note) continue;
      notify_(Severity::warning, fmt::format("{} ({})", diagnostic.message, with_commas(diagnostic.count)));
    }
    if (!parts.empty()) return join(parts, ", ");
    notify_(Severity::warning, "the recording holds no samples; run for longer, or lower --period");
    return {};
  }

  const Request& request_;
  Notify notify_;
  std::string perf_;
  std::vector<std::string> event_arguments_;
};

}  // namespace

std::unique_ptr<Recorder> perf_recorder(const Request& request, const Notify& notify) {
  return std::make_unique<PerfRecorder>(request, notify);
}

}  // namespace corr::record
