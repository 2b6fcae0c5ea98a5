#include "linuxperf/record_walk.h"

namespace corr::linuxperf {
namespace {

class Caller final : public RecordVisitor {
 public:
  explicit Caller(const VisitRecord& call) : call_(call) {}
  void visit(const Record& record, std::uint64_t number, const RecordStream& /*stream*/) override {
    call_(record, number);
  }

 private:
  const VisitRecord& call_;
};

}  // namespace

Diagnostics walk_records(const Container& container, std::string_view task, const Progress& progress,
                         RecordVisitor& visitor) {
  constexpr std::uint64_t records_per_report = 4096;
  Diagnostics problems;
  std::uint64_t total = 0;
  for (const FileRange& range : container.streams) total += range.size;
  std::uint64_t done = 0;
  std::uint64_t number = 0;
  std::uint64_t reported = 0;
  PlainSamples plain(container);
  for (const FileRange& range : container.streams) {
    RecordStream stream(range, container.order);
    for (Record record; stream.next(record);) {
      visitor.visit(record, ++number, stream);
      while (visitor.takes_plain_samples()) {
        const SampleRun run = plain.take(stream);
        if (run.samples.empty()) break;
        visitor.visit_plain(run, number + 1);
        number += run.samples.size();
      }
      if (number - reported < records_per_report) continue;
      reported = number;
      progress(task, done + stream.bytes_read(), total);
    }
    problems.merge(stream.problems());
    done += range.size;
  }
  return problems;
}

void for_each_record(const Container& container, const VisitRecord& visit) {
  Caller caller(visit);
  walk_records(container, "", {}, caller);
}

}  // namespace corr::linuxperf
