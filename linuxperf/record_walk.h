// The walk over a recording's records that the scan and every read make.
#pragma once

#include "core/base/progress.h"
#include "linuxperf/plain_samples.h"

namespace corr::linuxperf {

// Records are numbered from 1, through all the streams.
class RecordVisitor {
 public:
  virtual ~RecordVisitor() = default;

  virtual void visit(const Record& record, std::uint64_t number, const RecordStream& stream) = 0;

  // Asked after each visit. If so, the plain samples that follow go to visit_plain instead.
  virtual bool takes_plain_samples() const { return false; }
  virtual void visit_plain(const SampleRun& /*run*/, std::uint64_t /*first_number*/) {}
};

// Returns what cut any stream short.
Diagnostics walk_records(const Container& container, std::string_view task, const Progress& progress,
                         RecordVisitor& visitor);

using VisitRecord = std::function<void(const Record& record, std::uint64_t number)>;
void for_each_record(const Container& container, const VisitRecord& visit);

}  // namespace corr::linuxperf
