#include "core/base/compression.h"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <vector>

#include "core/base/error.h"
#include "core/base/isal_inflater.h"

namespace corr {
namespace {

constexpr std::size_t decompression_buffer_size = std::size_t{256} << 10;
constexpr std::size_t largest_zlib_piece = std::size_t{1} << 30;
constexpr int largest_zstd_window_log = 30;

int zlib_window_bits(Compression compression) {
  return compression == Compression::gzip ? MAX_WBITS + 16 : MAX_WBITS;
}

class ZlibDecompressor final : public Decompressor {
 public:
  explicit ZlibDecompressor(Compression compression) : has_members_(compression == Compression::gzip) {
    if (inflateInit2(&stream_, zlib_window_bits(compression)) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibDecompressor() override { inflateEnd(&stream_); }

  void feed(Bytes input, const Consumer& consume) override {
    bool output_pending = false;
    while (!input.empty() || output_pending) {
      if (finished_) {
        // Concatenated gzip members are one file; anything else after the end is padding.
        if (!has_members_ || input.front() != 0x1f) return;
        inflateReset(&stream_);
      }
      stream_.next_in = input.data();
      stream_.avail_in = static_cast<uInt>(std::min(input.size(), largest_zlib_piece));
      stream_.next_out = buffer_.data();
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      input = input.subspan(static_cast<std::size_t>(stream_.next_in - input.data()));
      consume(Bytes(buffer_).first(buffer_.size() - stream_.avail_out));
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        throw Malformed(fmt::format("corrupt compressed data ({})", stream_.msg ? stream_.msg : "zlib"));
      }
      finished_ = status == Z_STREAM_END;
      output_pending = !finished_ && stream_.avail_out == 0;
    }
  }

  bool finished() const override { return finished_; }

 private:
  z_stream stream_{};
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(decompression_buffer_size);
  bool has_members_;
  bool finished_ = false;
};

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor() {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, largest_zstd_window_log);
  }

  void feed(Bytes input, const Consumer& consume) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    bool output_pending = false;
    while (in.pos < in.size || output_pending) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
      const ZSTD_ErrorCode problem = ZSTD_getErrorCode(status);
      if (problem == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (problem == ZSTD_error_frameParameter_windowTooLarge) {
        throw Malformed(
            fmt::format("the zstd data needs a window past the limit of --long={}", largest_zstd_window_log));
      }
      if (problem != ZSTD_error_no_error) {
        throw Malformed(fmt::format("corrupt zstd data ({})", ZSTD_getErrorName(status)));
      }
      consume(Bytes(buffer_).first(out.pos));
      finished_ = status == 0;
      // zstd holds decoded bytes back until asked again, even with all its input used.
      output_pending = !finished_ && out.pos > 0;
    }
  }

  bool finished() const override { return finished_; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), &ZSTD_freeDCtx};
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(decompression_buffer_size);
  bool finished_ = false;
};

std::string compress_with_zlib(Compression compression, std::string_view input) {
  z_stream stream{};
  // On columns of numbers the default level takes four times as long, to save a twentieth.
  constexpr int level = 4;
  if (deflateInit2(&stream, level, Z_DEFLATED, zlib_window_bits(compression), 8, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  std::string output;
  std::vector<std::uint8_t> buffer(decompression_buffer_size);
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_in = as_bytes(input).data();
    stream.avail_in = static_cast<uInt>(std::min(input.size(), largest_zlib_piece));
    stream.next_out = buffer.data();
    stream.avail_out = static_cast<uInt>(buffer.size());
    status = deflate(&stream, input.size() <= largest_zlib_piece ? Z_FINISH : Z_NO_FLUSH);
    input.remove_prefix(static_cast<std::size_t>(stream.next_in - as_bytes(input).data()));
    output += as_text(Bytes(buffer).first(buffer.size() - stream.avail_out));
  }
  deflateEnd(&stream);
  return output;
}

}  // namespace

std::optional<Compression> compression_of(Bytes start) {
  if (as_text(start).starts_with("\x1f\x8b\x08")) return Compression::gzip;
  if (as_text(start).starts_with("\x28\xb5\x2f\xfd")) return Compression::zstd;
  // A frame to be skipped, with which pzstd starts.
  if (start.size() >= 4 &&
      (ByteCursor(start).u32() & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
    return Compression::zstd;
  return std::nullopt;
}

std::unique_ptr<Decompressor> Decompressor::create(Compression compression) {
  if (compression == Compression::zstd) return std::make_unique<ZstdDecompressor>();
  std::unique_ptr<Decompressor> fast = compression == Compression::zlib ? create_isal_inflater() : nullptr;
  return fast ? std::move(fast) : std::make_unique<ZlibDecompressor>(compression);
}

std::string decompress(Compression compression, Bytes input, std::uint64_t limit) {
  std::string output;
  const auto decompressor = Decompressor::create(compression);
  decompressor->feed(input, [&](Bytes piece) {
    if (piece.size() > limit - output.size()) {
      throw Malformed(fmt::format("decompresses to more than the limit of {} bytes", limit));
    }
    output += as_text(piece);
  });
  if (!decompressor->finished()) throw Malformed("the compressed data is cut short");
  return output;
}

std::string compress(Compression compression, std::string_view input) {
  if (compression != Compression::zstd) return compress_with_zlib(compression, input);
  std::string output(ZSTD_compressBound(input.size()), '\0');
  const std::size_t size = ZSTD_compress(output.data(), output.size(), input.data(), input.size(), 3);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  output.resize(size);
  return output;
}

}  // namespace corr
