#include "model/stored_source.h"

namespace corr {

void StoredSource::read(const ReadRequest& request, SampleSink& sink) {
  std::vector<char> wanted(recording().events.size());
  for (const EventId event : request.events) wanted.at(value_of(event)) = 1;
  for (Sample sample : samples_) {
    if (wanted[value_of(sample.event)] == 0) continue;
    if (!request.stacks) sample.stack = StackId::none;
    sink.sample(sample);
  }
  if (!request.discontinuities) return;
  for (const Discontinuity& discontinuity : discontinuities_) sink.discontinuity(discontinuity);
}

}  // namespace corr
