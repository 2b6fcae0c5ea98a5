#include "linuxperf/record_stream.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/model/ids.h"

namespace corr::linuxperf {
namespace {

// Small enough to stay in the level 2 cache between the read and the parse, and above the largest record.
// Reading ahead on another thread gains nothing: moving the bytes between cores costs as much as the copy.
constexpr std::size_t record_buffer_size = std::size_t{192} << 10;
constexpr std::size_t max_decompressed_slice = std::size_t{256} << 20;

// Leaves room for types that perf has yet to add. simpleperf numbers its own from 32768.
bool is_plausible(RecordType type) {
  return (value_of(type) > 0 && value_of(type) < 256) || value_of(type) >> 8 == 128;
}

// perf's messages start in ASCII, but may go on to name a file in UTF-8.
bool is_plain_text(Bytes bytes) {
  const auto is_ascii = [](std::uint8_t byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';
  };
  const auto is_utf8 = [&](std::uint8_t byte) { return is_ascii(byte) || (byte >= 0x80 && byte <= 0xf4); };
  return std::ranges::all_of(bytes.first(4), is_ascii) && std::ranges::all_of(bytes, is_utf8);
}

}  // namespace

RecordStream::RecordStream(FileRange range, std::endian order)
    : range_(std::move(range)),
      order_(order),
      file_position_(range_.position),
      buffer_(std::min<std::uint64_t>(record_buffer_size, range_.size)),
      payload_{range_.file} {}

FileRange RecordStream::range_of(Bytes part) const {
  if (std::less()(part.data(), buffer_.data()) || std::greater()(part.data(), buffered_.data())) {
    return {InputFile::from_memory(range_.file.name(), std::string(as_text(part))), 0, part.size()};
  }
  const auto behind = static_cast<std::uint64_t>(buffered_.data() - part.data());
  return {range_.file, range_.position + bytes_read() - behind, part.size()};
}

bool RecordStream::next_of_any_kind(Record& record) {
  try {
    while (problems_.empty()) {
      if (peek(decompressed_, record)) {
        if (!is_plausible(record.type)) throw Malformed("compressed data holds something other than records");
        decompressed_ = decompressed_.subspan(header_size + record.body.size());
        return true;
      }
      if (!next_in_file(record)) break;
      if (record.type != RecordType::compressed && record.type != RecordType::compressed2) return true;
      decompress(record);
    }
  } catch (const Malformed& problem) {
    stop(Severity::damage, "damaged_records", problem.cause());
  }
  if (problems_.empty() && !decompressed_.empty()) {
    stop(Severity::damage, "truncated", "the compressed data ends inside a record");
  }
  return false;
}

bool RecordStream::next_in_file(Record& record) {
  if (!peek(buffered_, record)) refill();
  if (buffered_.empty()) return false;
  const bool is_whole = peek(buffered_, record);
  const bool has_header = buffered_.size() >= header_size;
  if (is_whole && is_plausible(record.type)) {
    buffered_ = buffered_.subspan(header_size + record.body.size());
    if (record.type == RecordType::auxtrace || record.type == RecordType::tracing_data)
      step_over_payload(record);
    return true;
  }
  const bool reaches_end = bytes_read() + buffered_.size() == range_.size;
  if (has_header && reaches_end && is_plain_text(buffered_)) {
    stop(Severity::warning, "trailing_text", "text follows the records, probably perf's own messages");
  } else if (!has_header || (reaches_end && is_plausible(record.type))) {
    stop(Severity::damage, "truncated", "the file ends inside a record");
  } else {
    stop(Severity::damage, "damaged_records", "what should be a record is not one");
  }
  return false;
}

void RecordStream::refill() {
  const std::size_t kept = buffered_.size();
  if (kept > 0) std::memmove(buffer_.data(), buffered_.data(), kept);
  const std::uint64_t unread = range_.position + range_.size - file_position_;
  const std::span<std::uint8_t> room =
      std::span(buffer_).subspan(kept, std::min<std::uint64_t>(buffer_.size() - kept, unread));
  const std::size_t got = range_.file.read_at(file_position_, room);
  file_position_ += got;
  buffered_ = Bytes(buffer_).first(kept + got);
}

void RecordStream::step_over_payload(const Record& record) {
  ByteCursor body(record.body, order_);
  const std::uint64_t size = record.type == RecordType::auxtrace ? body.u64() : body.u32();
  payload_.position = range_.position + bytes_read();
  payload_.size = std::min(size, range_.size - bytes_read());
  if (payload_.size < size) {
    stop(Severity::damage, "truncated", "the file ends inside a block of trace data");
    return;
  }
  const std::size_t in_buffer = std::min<std::uint64_t>(size, buffered_.size());
  buffered_ = buffered_.subspan(in_buffer);
  file_position_ += size - in_buffer;
}

// All slices belong to one zstd stream, and a record may straddle two of them.
void RecordStream::decompress(const Record& record) {
  ByteCursor body(record.body, order_);
  const Bytes slice = record.type == RecordType::compressed2 ? body.take(body.u64()) : record.body;
  if (!decompressor_) decompressor_ = Decompressor::create(Compression::zstd);
  std::vector<std::uint8_t>& output = decompression_buffer_;
  output.erase(output.begin(), output.end() - static_cast<std::ptrdiff_t>(decompressed_.size()));
  decompressed_ = {};
  if (output.size() > UINT16_MAX) throw Malformed("compressed data holds something other than records");
  decompressor_->feed(slice, [&](Bytes piece) {
    if (output.size() + piece.size() > max_decompressed_slice) {
      throw Malformed(
          fmt::format("a compressed record expands past the limit of {} MiB", max_decompressed_slice >> 20));
    }
    output.insert(output.end(), piece.begin(), piece.end());
  });
  decompressed_ = output;
}

void RecordStream::stop(Severity severity, std::string_view code, const std::string& cause) {
  problems_.add(severity, code,
                fmt::format("{}: {}; read up to byte {} of {}", range_.file.name(), cause,
                            range_.position + bytes_read(), range_.file.size()));
  buffered_ = buffered_.first(0);
  decompressed_ = {};
}

}  // namespace corr::linuxperf
