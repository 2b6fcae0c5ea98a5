// An Intel PT trace inside a perf.data: what the file's reader hands over, and what it gets back.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/input_file.h"
#include "model/source.h"

namespace corr::linuxperf::pt {

// perf's -1, for a pid, tid or cpu.
inline constexpr std::uint32_t nobody = UINT32_MAX;

// The payload of an AUXTRACE record, or the AUX field of a sample. In file order.
struct Chunk {
  InputFile file;
  std::uint64_t position = 0;
  std::uint64_t size = 0;
  std::uint64_t aux_offset = 0;  // Where it starts in all that was written to its buffer.
  std::uint64_t reference = 0;   // The time stamp counter when it was read; 0 for a sample.
  std::uint32_t buffer = 0;      // idx
  std::uint32_t tid = nobody;
  std::uint32_t cpu = nobody;              // nobody in a per-thread recording.
  std::optional<Nanoseconds> sample_time;  // Set for the AUX field of a sample.
};

// An AUX record with the TRUNCATED flag.
struct Truncation {
  std::uint64_t aux_offset = 0;  // aux_offset + aux_size: where the data stops.
  std::uint32_t tid = nobody;
  std::uint32_t cpu = nobody;
};

// From this time on, this thread runs on this CPU. In any order.
struct Switch {
  Nanoseconds time = 0;
  std::uint32_t cpu = 0;
  std::uint32_t tid = nobody;
};

struct TraceInput {
  std::vector<std::uint64_t> info;  // The words of AUXTRACE_INFO.
  std::uint64_t attr_config = 0;    // Of the attr whose type is info[0].
  std::string cpu_id;
  std::vector<Chunk> chunks;
  std::vector<Truncation> truncations;
  std::vector<Switch> switches;
};

struct CodeMapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  FileOffset offset{};  // Location::offset of `start`.
  ImageId image = ImageId::none;
};

// The recorded processes over time. Called from several threads at once. no_time means the end of the run.
class Sideband {
 public:
  virtual ~Sideband() = default;

  // None if no record names the tid.
  virtual ThreadId thread_at(std::uint32_t tid, Nanoseconds time) const = 0;

  // A trace's clock lags, so where nothing is mapped yet this is the first mapping to appear there later.
  virtual std::optional<CodeMapping> user_mapping(ThreadId thread, Nanoseconds time,
                                                  std::uint64_t address) const = 0;
  virtual std::optional<CodeMapping> kernel_mapping(Nanoseconds time, std::uint64_t address) const = 0;
};

class Trace {
 public:
  // Adds the traced events to `recording`. It and `sideband` must outlive the trace. Null if the input is
  // not Intel PT or holds no data.
  static std::unique_ptr<Trace> open(TraceInput input, const Sideband& sideband, Recording& recording,
                                     const OpenOptions& options);
  virtual ~Trace() = default;

  // Delivers the traced events and the trace events that `request` asks for. With place_in_trace, `samples`
  // are the other requested samples, and each is delivered here, placed or not.
  virtual void read(const ReadRequest& request, const std::vector<Sample>& samples, SampleSink& sink) = 0;

  virtual void gather_statistics(Binaries& binaries) = 0;
};

}  // namespace corr::linuxperf::pt
