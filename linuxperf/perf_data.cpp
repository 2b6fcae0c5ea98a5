#include "linuxperf/perf_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "linuxperf/sample_reader.h"

namespace corr::linuxperf {
namespace {

std::optional<std::uint64_t> stream_number_of(std::string_view file_name) {
  return file_name.starts_with("data.") ? parse_unsigned(file_name.substr(5)) : std::nullopt;
}

// Holds samples back so that the trace decoder can place them.
class HeldSamples final : public SampleSink {
 public:
  HeldSamples(SampleSink& sink, const Recording& recording) : sink_(sink), recording_(recording) {}

  void sample(const Sample& sample) override {
    // A branch stack's entries are from before its sample's time.
    recording_.events[sample.event].kind == EventKind::relative ? sink_.sample(sample)
                                                                : samples.push_back(sample);
  }
  void discontinuity(const Discontinuity& discontinuity) override { sink_.discontinuity(discontinuity); }

  std::vector<Sample> samples;

 private:
  SampleSink& sink_;
  const Recording& recording_;
};

class PerfSource final : public Source {
 public:
  // `more_streams` are the data.N files of a directory.
  PerfSource(std::string name, const InputFile& file, const std::vector<InputFile>& more_streams,
             const OpenOptions& options)
      : progress_(options.progress), locator_(contents_.history, recording()) {
    recording().name = std::move(name);
    try {
      Container container = read_container(file, recording().diagnostics);
      for (const InputFile& more : more_streams) container.streams.push_back({more, 0, more.size()});
      if (container.features.is_directory && more_streams.empty()) {
        throw Error(file.name(),
                    "is only the header of a recording whose samples are in data.0, data.1 and so on",
                    "Name the folder that holds them all.");
      }
      contents_ = scan(std::move(container), recording(), options);
      if (recording().events.empty()) throw Malformed("it is truncated before its list of events");
      trace_ = open_trace(contents_, recording(), options);
    } catch (const Malformed& problem) {
      throw Error(file.name(), "is not a usable perf.data file: " + problem.cause(),
                  "Copy it again in binary mode, or record it again.");
    }
    if (options.run.value_or(1) != 1) {
      throw Error(recording().name, fmt::format("has no run {}: a perf.data file is one run", *options.run),
                  "Leave out --run.");
    }
  }

  void read(const ReadRequest& request, SampleSink& sink) override {
    if (request.binaries != nullptr)
      contents_.jit_dumps.load(*request.binaries, contents_.history, recording());
    const bool wants_samples =
        request.discontinuities || std::ranges::any_of(request.events, [&](EventId event) {
          return recording().events[event].kind != EventKind::traced;
        });
    HeldSamples held(sink, recording());
    if (wants_samples) {
      SampleSink& destination = trace_ && request.place_in_trace ? held : sink;
      const std::uint64_t damaged =
          read_samples(contents_, locator_, recording(), request, progress_, destination);
      recording().diagnostics.add_once(Severity::damage, "damaged_stacks",
                                       "samples are counted without their damaged call stacks", damaged);
    }
    if (trace_) trace_->read(request, std::move(held.samples), sink);
  }

  void gather_statistics(Binaries& binaries) override {
    if (trace_) trace_->gather_statistics(binaries);
  }

 private:
  Progress progress_;
  Contents contents_;
  Locator locator_;
  std::unique_ptr<TraceDecoder> trace_;
};

}  // namespace

bool is_perf_data(const InputFile& file) {
  return byte_order_of(file).has_value();
}

bool is_perf_directory(const std::string& folder) {
  std::error_code absent;
  return std::filesystem::is_regular_file(folder + "/data", absent) &&
         is_perf_data(InputFile::open(folder + "/data"));
}

std::unique_ptr<Source> open_perf_data(const InputFile& file, const OpenOptions& options) {
  return std::make_unique<PerfSource>(file.name(), file, std::vector<InputFile>(), options);
}

std::unique_ptr<Source> open_perf_directory(const std::string& folder, const OpenOptions& options) {
  std::map<std::string, InputFile> files;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if ((name == "data" || stream_number_of(name)) && entry.is_regular_file())
      files.emplace(name, InputFile::open(entry.path()));
  }
  return open_perf_directory(folder, files, options);
}

std::unique_ptr<Source> open_perf_directory(const std::string& name,
                                            const std::map<std::string, InputFile>& files,
                                            const OpenOptions& options) {
  if (!files.contains("data"))
    throw Error(name, "lacks the file `data`", "Copy the whole folder that perf wrote.");
  std::map<std::uint64_t, const InputFile*> numbered;
  for (const auto& [file_name, file] : files) {
    if (const std::optional<std::uint64_t> number = stream_number_of(file_name)) numbered[*number] = &file;
  }
  std::vector<InputFile> streams;
  streams.reserve(numbered.size());
  for (const auto& [number, file] : numbered) streams.push_back(*file);
  auto source = std::make_unique<PerfSource>(name, files.at("data"), streams, options);
  if (!numbered.empty()) {
    source->recording().diagnostics.add(Severity::damage, "missing_streams",
                                        name + ": some of the files data.0, data.1 and so on are missing",
                                        numbered.rbegin()->first + 1 - numbered.size());
  }
  return source;
}

}  // namespace corr::linuxperf
