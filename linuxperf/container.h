// The header of a perf.data file: its byte order, attrs and features, and where its records are.
#pragma once

#include <optional>
#include <vector>

#include "linuxperf/attrs.h"
#include "linuxperf/features.h"

namespace corr::linuxperf {

// In a pipe the attrs and features are records, which the scan adds.
struct Container {
  std::endian order = std::endian::little;
  AttrTable attrs;
  Features features;
  std::vector<FileRange> streams;
};

// Absent when the file does not start with perf's magic.
std::optional<std::endian> byte_order_of(const InputFile& file);

// Throws Malformed if the header or the attrs are unusable. Other damage goes to `diagnostics`.
Container read_container(const InputFile& file, Diagnostics& diagnostics);

}  // namespace corr::linuxperf
