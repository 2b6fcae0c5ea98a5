// Gives each mapped binary one image, however many processes mapped it.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "linuxperf/address_space.h"
#include "linuxperf/features.h"
#include "linuxperf/record_stream.h"

namespace corr::linuxperf {

struct MapRecord {
  std::uint32_t pid = unset;  // unset for the kernel and its modules.
  Mapping mapping;
};

class ImageTable {
 public:
  explicit ImageTable(IdVector<ImageId, Image>& images);

  // Reads an MMAP, MMAP2 or KSYMBOL record. Absent when it adds no mapping of code. Throws Malformed.
  std::optional<MapRecord> read(const Record& record, std::endian order);

  void apply_build_ids(const Features& features);

  // The kernel's own recorded range is unreliable, so this holds whatever no module claims.
  Mapping kernel_mapping() const;

 private:
  ImageId intern(Image image);
  MapRecord read_kernel_symbol(ByteCursor body);

  IdVector<ImageId, Image>& images_;
  ImageId kernel_;
  // Inode, pid, build id and path: the quickest to compare come first.
  using Key =
      std::tuple<std::optional<std::uint64_t>, std::optional<std::uint32_t>, std::string, std::string>;
  std::map<Key, ImageId, std::less<>> ids_;
};

}  // namespace corr::linuxperf
