// Opens a recording that is given as a .trace bundle.
#include <filesystem>

#include "base/error.h"
#include "xctrace/instruments.h"

namespace corr::xctrace {
namespace {

Error bundles_unsupported(const std::string& name) {
  return {name, "this build cannot read .trace bundles", "Export its tables with `xctrace export`."};
}

}  // namespace

bool is_bundle(const std::string& folder) {
  std::error_code error;
  return std::filesystem::exists(folder + "/form.template", error) ||
         std::filesystem::exists(folder + "/corespace", error);
}

bool is_zip(const InputFile& file) {
  return file.start(4) == "PK\3\4";
}

std::unique_ptr<Source> open_bundle(const std::string& folder, const OpenOptions&, const BundleOptions&) {
  throw bundles_unsupported(folder);
}

std::unique_ptr<Source> open_zipped_bundle(const InputFile& zip, const OpenOptions&, const BundleOptions&) {
  throw bundles_unsupported(zip.name());
}

Verification verify_bundle(const std::string& folder, const OpenOptions&, const BundleOptions&) {
  throw bundles_unsupported(folder);
}

}  // namespace corr::xctrace
