// Inflates a bundle's file on a thread of its own, while the caller decodes it.
#pragma once

#include <string>

#include "xctrace/bundle/files.h"

namespace corr::xctrace {

// Delivers and throws exactly what BundleFiles::stream would. `consume` runs on the calling thread.
void stream_with_read_ahead(const BundleFiles& files, const std::string& path,
                            const BundleFiles::Consumer& consume);

}  // namespace corr::xctrace
