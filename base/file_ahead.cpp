#include "base/file_ahead.h"

#include <algorithm>

namespace corr {
namespace {

constexpr std::size_t file_piece_size = std::size_t{256} << 10;
constexpr std::size_t file_pieces_ahead = 6;

}  // namespace

FileAhead::FileAhead(InputFile file, std::uint64_t position, std::uint64_t end, std::size_t headroom,
                     unsigned jobs)
    : file_(std::move(file)), position_(position), end_(end), headroom_(headroom), background_(jobs) {
  for (std::size_t piece = 0; piece < file_pieces_ahead; ++piece) start_reading({});
}

std::size_t FileAhead::next(std::vector<std::uint8_t>& buffer) {
  start_reading(std::exchange(spare_, std::move(buffer)));
  pieces_.front().reading.get();
  buffer = std::move(pieces_.front().buffer);
  const std::size_t size = pieces_.front().size;
  pieces_.pop_front();
  return size;
}

void FileAhead::start_reading(std::vector<std::uint8_t> buffer) {
  const std::size_t size = std::min<std::uint64_t>(file_piece_size, end_ - position_);
  Piece& piece = pieces_.emplace_back(Piece{std::move(buffer)});
  piece.reading = background_.add([this, &piece, size, position = position_] {
    piece.buffer.resize(headroom_ + size);
    piece.size = file_.read_at(position, std::span(piece.buffer).subspan(headroom_));
  });
  position_ += size;
}

}  // namespace corr
