// Reads a stretch of a file in order, copying the next pieces on a spare thread while the caller parses one.
#pragma once

#include <deque>
#include <vector>

#include "base/background.h"
#include "base/input_file.h"

namespace corr {

class FileAhead {
 public:
  // Each piece starts `headroom` bytes into its buffer, so the caller can put what it has left over before
  // it.
  FileAhead(InputFile file, std::uint64_t position, std::uint64_t end, std::size_t headroom, unsigned jobs);

  // Swaps `buffer` for one that holds the next piece, and returns the piece's size: 0 at the end. The old
  // buffer's bytes stay as they are until the call after. Throws Error.
  std::size_t next(std::vector<std::uint8_t>& buffer);

 private:
  struct Piece {
    std::vector<std::uint8_t> buffer;
    std::size_t size = 0;
    std::shared_future<void> reading;
  };

  void start_reading(std::vector<std::uint8_t> buffer);

  InputFile file_;
  std::uint64_t position_;
  std::uint64_t end_;
  std::size_t headroom_;
  std::deque<Piece> pieces_;
  std::vector<std::uint8_t> spare_;
  Background background_;  // Last, as its work uses the rest.
};

}  // namespace corr
