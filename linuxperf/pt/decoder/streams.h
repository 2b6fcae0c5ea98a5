// Puts each buffer's chunks back together, and cuts the result at PSBs into segments that decode on their
// own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linuxperf/aux_trace.h"
#include "linuxperf/pt/config.h"
#include "linuxperf/pt/decoder/gaps.h"

namespace corr::linuxperf::pt {

// A chunk less its padding and its overlap with its neighbours.
struct Piece {
  AuxChunk chunk;
  std::optional<GapCause> gap_after;
};

// All that one CPU, or one thread, wrote.
struct Stream {
  std::uint32_t cpu = unset;
  std::vector<Piece> pieces;
  std::vector<CpuSwitch> switches;  // By time; empty for a thread's own stream.
};

std::vector<Stream> assemble_streams(const AuxTrace& aux, const TraceConfig& config);

struct Segment {
  std::string data;  // Its own packets, then the start of the next segment if that follows without a gap.
  std::size_t size = 0;
  bool starts_with_psb = true;
  std::optional<GapCause> gap_after;
  std::uint64_t reference = 0;
  std::uint32_t tid = unset;  // As its chunk says; in a CPU's stream only a last resort.

  Bytes packets() const { return as_bytes(data).first(size); }
  Bytes following() const { return as_bytes(data).subspan(size); }
};

// Holds little more than one segment in memory.
class SegmentReader {
 public:
  // The furthest apart that the architecture lets two PSBs be. What lies beyond is skipped.
  static constexpr std::size_t max_segment_size = std::size_t{64} << 20;

  explicit SegmentReader(const Stream& stream) : stream_(stream) {}

  std::optional<Segment> next();

 private:
  bool read_more();
  std::optional<std::size_t> find_next_psb();

  const Stream& stream_;
  std::size_t piece_ = 0;
  std::uint64_t piece_position_ = 0;
  const Piece* last_read_ = nullptr;
  bool at_break_ = false;  // The buffer ends at a gap or at the end of the stream.
  std::string buffer_;
  std::size_t start_ = 0;
};

}  // namespace corr::linuxperf::pt
