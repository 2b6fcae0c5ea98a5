// The records in a stretch of a file, with zstd undone and trailing payloads stepped over.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/compression.h"
#include "core/base/input_file.h"
#include "core/model/diagnostics.h"
#include "linuxperf/format.h"

namespace corr::linuxperf {

struct FileRange {
  InputFile file;
  std::uint64_t position = 0;
  std::uint64_t size = 0;
};

inline CpuMode cpu_mode_of(std::uint16_t record_misc) {
  return static_cast<CpuMode>(record_misc & misc::cpu_mode_mask);
}

struct Record {
  RecordType type{};
  std::uint16_t misc = 0;
  Bytes body;  // Valid until the next record is read.

  CpuMode cpu_mode() const { return cpu_mode_of(misc); }
};

class RecordStream {
 public:
  RecordStream(FileRange range, std::endian order);

  // False at the end, or at damage that hides where the next record starts.
  [[gnu::always_inline]] bool next(Record& record) {
    // Nearly every record is a plain sample that is already in the buffer.
    if (decompressed_.empty() && peek(buffered_, record) && record.type == RecordType::sample) {
      buffered_ = buffered_.subspan(header_size + record.body.size());
      return true;
    }
    return next_of_any_kind(record);
  }

  // The records that come next, as far as they have been read. A caller may take whole samples from there.
  Bytes in_memory() const { return decompressed_.empty() ? buffered_ : decompressed_; }
  void skip(std::size_t size) {
    (decompressed_.empty() ? buffered_ : decompressed_) = in_memory().subspan(size);
  }

  // The bytes that follow the latest AUXTRACE or TRACING_DATA record, which its size leaves out.
  const FileRange& payload() const { return payload_; }

  // Where a part of the latest record's body is stored. A compressed one is copied to memory.
  FileRange range_of(Bytes part) const;

  std::uint64_t bytes_read() const { return file_position_ - buffered_.size() - range_.position; }

  // Why the stream ended early, if it did. A pipe that is cut between records looks whole. A final
  // FINISHED_ROUND is no guide: lost samples, --overwrite, --tail-synthesize and `perf inject` leave none.
  const Diagnostics& problems() const { return problems_; }

 private:
  static constexpr std::size_t header_size = 8;

  // False unless `bytes` starts with a whole record.
  [[gnu::always_inline]] bool peek(Bytes bytes, Record& record) const {
    if (bytes.size() < header_size) return false;
    ByteCursor header(bytes.first(header_size), order_);
    record.type = static_cast<RecordType>(header.u32());
    record.misc = header.u16();
    const std::size_t size = header.u16();
    if (size < header_size || size > bytes.size()) return false;
    record.body = bytes.subspan(header_size, size - header_size);
    return true;
  }

  bool next_of_any_kind(Record& record);
  bool next_in_file(Record& record);
  void refill();
  void step_over_payload(const Record& record);
  void decompress(const Record& record);
  void stop(Severity severity, std::string_view code, const std::string& cause);

  FileRange range_;
  std::endian order_;
  std::uint64_t file_position_;  // Of the first byte that is not buffered.
  std::vector<std::uint8_t> buffer_;
  Bytes buffered_;
  FileRange payload_;

  std::unique_ptr<Decompressor> decompressor_;
  std::vector<std::uint8_t> decompression_buffer_;
  Bytes decompressed_;
  Diagnostics problems_;
};

}  // namespace corr::linuxperf
