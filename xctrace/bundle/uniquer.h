// A run's table of interned values: each id stands for a list of integers.
#pragma once

#include <string>
#include <vector>

#include "xctrace/bundle/files.h"

namespace corr::xctrace {

class Uniquer {
 public:
  class List {
   public:
    explicit List(Bytes bytes) : bytes_(bytes) {}

    std::size_t size() const { return bytes_.size() / sizeof(std::uint64_t); }
    std::uint64_t operator[](std::size_t index) const {
      return ByteCursor(bytes_).seek(index * sizeof(std::uint64_t)).u64();
    }

   private:
    Bytes bytes_;
  };

  Uniquer() = default;

  // Throws Malformed for a missing or corrupt file. Of one that is cut short, the first lists remain.
  Uniquer(const BundleFiles& files, const std::string& folder);

  std::size_t size() const { return starts_.size(); }
  std::uint64_t stored_size() const { return stored_size_; }

  // Absent if the files do not hold it.
  std::optional<List> find(std::uint64_t id) const;

  // Brings into the cache each id's list, the list that its first item names, and so on for `length` lists.
  // Overwrites the ids.
  void prefetch_chains(std::span<std::uint64_t> ids, int length) const;

 private:
  std::vector<std::uint64_t> starts_;  // In data_.
  std::string data_;
  std::uint64_t stored_size_ = 0;
};

}  // namespace corr::xctrace
