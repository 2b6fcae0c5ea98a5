// Collects the records that a hardware trace needs.
#pragma once

#include "linuxperf/aux_trace.h"
#include "linuxperf/features.h"
#include "linuxperf/sample_decoder.h"

namespace corr::linuxperf {

// Both throw Malformed. `context` is the record's trailer, if it has one.
void collect_aux_record(const Record& record, const RecordContext& context, const RecordStream& stream,
                        std::endian order, AuxTrace& aux);
void collect_aux_sample(const SampleDecoder& sample, const RecordStream& stream, const Features& features,
                        std::endian order, AuxTrace& aux);

}  // namespace corr::linuxperf
