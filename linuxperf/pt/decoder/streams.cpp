#include "linuxperf/pt/decoder/streams.h"

#include <algorithm>
#include <map>

namespace corr::linuxperf::pt {
namespace {

constexpr std::uint64_t max_padding = 7;  // perf rounds each chunk up to 8 bytes with zeros.
constexpr std::size_t sync_state_size = 512;

void drop_front(AuxChunk& chunk, std::uint64_t size) {
  chunk.data.position += size;
  chunk.aux_offset += size;
  chunk.data.size -= size;
}

// Where the same PSB is in two windows onto a ring buffer.
struct Seam {
  std::size_t in_earlier = 0;
  std::size_t in_later = 0;
};

std::optional<Seam> find_seam(std::string_view earlier, std::string_view later) {
  const std::size_t last_psb = earlier.rfind(psb_bytes);
  if (last_psb == std::string_view::npos) return std::nullopt;
  std::string_view tail = earlier.substr(last_psb);
  for (std::uint64_t padding = 0; padding < max_padding && tail.ends_with('\0'); ++padding)
    tail.remove_suffix(1);

  // Without time stamps a loop can write the same segment again, so all that came before must agree too.
  constexpr int max_candidates = 64;
  int candidates = 0;
  for (std::size_t at = later.rfind(psb_bytes); at != std::string_view::npos && candidates < max_candidates;
       at = at == 0 ? std::string_view::npos : later.rfind(psb_bytes, at - 1)) {
    if (!later.substr(at).starts_with(tail)) continue;
    const std::size_t shared = std::min(at, last_psb);
    if (later.substr(at - shared, shared) == earlier.substr(last_psb - shared, shared))
      return Seam{last_psb, at};
    ++candidates;
  }
  return std::nullopt;
}

void remove_overlaps(std::vector<Piece>& windows) {
  std::string earlier;
  for (std::size_t index = 0; index < windows.size(); ++index) {
    AuxChunk& chunk = windows[index].chunk;
    std::string later = chunk.data.file.read(chunk.data.position, chunk.data.size);
    if (const std::optional<Seam> seam = find_seam(earlier, later)) {
      AuxChunk& previous = windows[index - 1].chunk;
      previous.data.size -= std::min<std::uint64_t>(previous.data.size, earlier.size() - seam->in_earlier);
      drop_front(chunk, seam->in_later);
    } else if (index > 0) {
      windows[index - 1].gap_after = GapCause::between_snapshots;
    }
    earlier = std::move(later);
  }
}

// The next chunk's offset tells padding from data, and shows data that never reached the file.
void close_joins(std::vector<Piece>& pieces) {
  for (std::size_t index = 1; index < pieces.size(); ++index) {
    Piece& previous = pieces[index - 1];
    if (pieces[index].chunk.aux_offset <= previous.chunk.aux_offset) continue;
    const std::uint64_t written = pieces[index].chunk.aux_offset - previous.chunk.aux_offset;
    if (written <= previous.chunk.data.size && previous.chunk.data.size - written <= max_padding) {
      previous.chunk.data.size = written;
    } else if (written > previous.chunk.data.size + max_padding) {
      previous.gap_after = GapCause::lost_data;
    }
  }
}

std::vector<Piece> cut_at_losses(const std::vector<Piece>& pieces, std::vector<std::uint64_t> losses) {
  std::ranges::sort(losses);
  auto loss = losses.begin();
  std::vector<Piece> cut;
  for (Piece piece : pieces) {
    for (; loss != losses.end() && *loss <= piece.chunk.aux_offset + piece.chunk.data.size; ++loss) {
      if (*loss > piece.chunk.aux_offset) {
        cut.push_back(piece);
        cut.back().chunk.data.size = std::min(*loss - piece.chunk.aux_offset, piece.chunk.data.size);
        drop_front(piece.chunk, cut.back().chunk.data.size);
      }
      if (!cut.empty()) cut.back().gap_after = GapCause::lost_data;
    }
    if (piece.chunk.data.size > 0) cut.push_back(piece);
  }
  if (loss != losses.end() && !cut.empty()) cut.back().gap_after = GapCause::lost_data;
  return cut;
}

using Owner = std::pair<std::uint32_t, std::uint32_t>;  // A CPU, or else a thread.
using Buffers = std::map<std::pair<Owner, std::uint32_t>, std::vector<Piece>>;

Buffers group_by_buffer(const AuxTrace& aux, const TraceConfig& config) {
  Buffers buffers;
  const auto add = [&](const AuxChunk& chunk) {
    const Owner owner(chunk.cpu, chunk.cpu == unset ? chunk.tid : unset);
    if (chunk.data.size > 0) buffers[{owner, chunk.buffer_index}].push_back({chunk});
  };
  for (const AuxChunk& chunk : aux.chunks) add(chunk);
  for (AuxChunk sample : aux.samples) {
    if (sample.sample_tid != unset) sample.tid = sample.sample_tid;
    if (config.clock && sample.sample_time != no_time)
      sample.reference = config.clock->tsc_near(sample.sample_time);
    add(sample);
  }
  return buffers;
}

}  // namespace

std::vector<Stream> assemble_streams(const AuxTrace& aux, const TraceConfig& config) {
  std::map<Owner, std::vector<std::uint64_t>> losses;
  for (const AuxNotice& notice : aux.notices) {
    if ((notice.flags & AuxNotice::truncated) == 0) continue;
    losses[{notice.cpu, unset}].push_back(notice.aux_offset + notice.aux_size);
    losses[{unset, notice.tid}].push_back(notice.aux_offset + notice.aux_size);
  }
  std::map<std::uint32_t, std::vector<CpuSwitch>> switches;
  for (const CpuSwitch& change : aux.switches) switches[change.cpu].push_back(change);

  std::vector<Stream> streams;
  for (auto& [buffer, pieces] : group_by_buffer(aux, config)) {
    const Owner owner = buffer.first;
    if (config.is_snapshot) {
      std::ranges::stable_sort(pieces, {}, [](const Piece& piece) { return piece.chunk.sample_time; });
      remove_overlaps(pieces);
    } else {
      close_joins(pieces);
      pieces = cut_at_losses(pieces, std::move(losses[owner]));
    }
    Stream& stream = streams.emplace_back(Stream{owner.first, std::move(pieces)});
    if (stream.cpu != unset) stream.switches = std::move(switches[stream.cpu]);
    std::ranges::stable_sort(stream.switches, {}, &CpuSwitch::time);
  }
  return streams;
}

bool SegmentReader::read_more() {
  constexpr std::uint64_t read_size = 64 << 10;
  if (at_break_ || piece_ == stream_.pieces.size()) return false;
  buffer_.erase(0, std::exchange(start_, 0));
  last_read_ = &stream_.pieces[piece_];
  const AuxChunk& chunk = last_read_->chunk;
  const std::uint64_t size = std::min(read_size, chunk.data.size - piece_position_);
  buffer_ += chunk.data.file.read(chunk.data.position + piece_position_, size);
  piece_position_ += size;
  if (piece_position_ == chunk.data.size) {
    piece_position_ = 0;
    at_break_ = ++piece_ == stream_.pieces.size() || last_read_->gap_after;
  }
  return true;
}

// Its distance from start_, with enough of what follows it read.
std::optional<std::size_t> SegmentReader::find_next_psb() {
  const auto unread = [&] { return std::string_view(buffer_).substr(start_); };
  std::size_t from = unread().starts_with(psb_bytes) ? psb_bytes.size() : 0;
  std::size_t found = 0;
  while ((found = unread().find(psb_bytes, from)) == std::string_view::npos) {
    from = std::max(from, unread().size() - std::min(unread().size(), psb_bytes.size()));
    if (unread().size() > max_segment_size + sync_state_size || !read_more()) return std::nullopt;
  }
  while (unread().size() < found + sync_state_size && read_more()) continue;
  // The packet before a PSB may happen to end in the same two bytes.
  while (unread().substr(found + 2).starts_with(psb_bytes)) found += 2;
  return found;
}

std::optional<Segment> SegmentReader::next() {
  if (start_ == buffer_.size()) at_break_ = false;
  while (buffer_.size() - start_ < psb_bytes.size() && read_more()) continue;
  if (start_ == buffer_.size() && !at_break_) return std::nullopt;

  Segment segment{.reference = last_read_->chunk.reference, .tid = last_read_->chunk.tid};
  const std::optional<std::size_t> next_psb = find_next_psb();
  segment.size = next_psb.value_or(buffer_.size() - start_);
  segment.data = buffer_.substr(start_, segment.size + sync_state_size);
  segment.starts_with_psb = segment.size >= psb_bytes.size() && segment.data.starts_with(psb_bytes);
  if (!next_psb) segment.gap_after = at_break_ ? last_read_->gap_after : GapCause::no_sync_point;
  start_ += segment.size;
  return segment;
}

}  // namespace corr::linuxperf::pt
