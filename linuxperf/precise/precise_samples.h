// What sample records say beyond their PC: memory accesses, IBS operations and branch stacks.
#pragma once

#include <memory>

#include "linuxperf/precise/derived_events.h"
#include "linuxperf/sample_decoder.h"

namespace corr::linuxperf {

class PreciseSamples {
 public:
  // Both are for the scan. The recording's first events must be the attrs.
  void count(const SampleDecoder& sample, const Container& container);
  void add_events(const Container& container, Recording& recording);

  // Empty for a sample that says nothing, or whose later fields are damaged.
  SampledOperation operation_of(const SampleDecoder& sample) const;

  // `none` if the attr gives no such event.
  EventId event_of(std::uint32_t attr, Derived event) const {
    return attr < attrs_.size() && attrs_[attr] ? attrs_[attr]->events.id_of(event) : EventId::none;
  }

 private:
  struct OfAttr {
    bool is_ibs = false;
    DetailParts details;
    DerivedEvents events;
  };

  std::vector<std::unique_ptr<OfAttr>> attrs_;
};

// Empty if the sample has none, or it is damaged.
Bytes taken_branches_of(const SampleDecoder& sample);

}  // namespace corr::linuxperf
