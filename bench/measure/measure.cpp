#include "bench/measure/measure.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

#include "base/error.h"
#include "base/process.h"

namespace corr::bench {
namespace {

#ifdef __APPLE__
constexpr double rss_units_per_mebibyte = 1 << 20;
#else
constexpr double rss_units_per_mebibyte = 1 << 10;
#endif

double seconds_in(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

Cost cost_of(const std::string& what, const std::function<void()>& work) {
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child < 0) throw system_error(what, "start it");
  if (child == 0) {
    try {
      work();
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(1);
    }
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0) throw Error(what, "failed");
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) / rss_units_per_mebibyte};
}

}  // namespace

Cost cost_in_child(const std::function<void()>& work) {
  return cost_of("a step of the benchmark", work);
}

Cost cost_of_program(std::vector<std::string> command) {
  return cost_of(command.front(), [&] {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t index = 0; index < command.size(); ++index) arguments[index] = command[index].data();
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    execvp(arguments.front(), arguments.data());
    throw system_error(command.front(), "run it");
  });
}

std::string output_of(const std::vector<std::string>& command, const std::string& input) {
  ProcessResult result = run_process(command, {input});
  if (!result.succeeded()) throw Error(shell_quoted(command), result.errors);
  return std::move(result.output);
}

Cost fastest_of(int runs, const std::function<Cost()>& measure) {
  Cost best = measure();
  for (int run = 1; run < runs; ++run) {
    if (const Cost cost = measure(); cost.seconds < best.seconds) best = cost;
  }
  return best;
}

}  // namespace corr::bench
