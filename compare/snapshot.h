// Snapshots: a profile in a small file that outlives its recording and binaries.
#pragma once

#include <iosfwd>

#include "base/input_file.h"
#include "model/profile.h"

namespace corr {

bool is_snapshot(const InputFile& file);

// In a snapshot's profile, events[i] holds the counts of recording.events[i].
Profile read_snapshot(const InputFile& file);

// `profile` holds one EventCounts per native event.
void write_snapshot(const Profile& profile, std::ostream& out);

}  // namespace corr
