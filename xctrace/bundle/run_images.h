// The images of a bundle's run, and the names that the bundle has for their code.
#pragma once

#include <map>
#include <set>
#include <string>

#include "xctrace/bundle/files.h"
#include "xctrace/bundle/form.h"
#include "xctrace/capture.h"

namespace corr::xctrace {

class RunImages {
 public:
  // Adds the images of every sampled process to the run's mappings. Throws Malformed, but only after taking
  // what it can.
  void take_from(Form& form, std::uint32_t number, CapturedRun& run, Values& values);

  // Fills Recording::recorded_symbols. A damaged symbol archive costs only its own names.
  void name_locations(const BundleFiles& files, Recording& recording);

 private:
  const SymbolTable* table_of(const Image& image, const BundleFiles& files, Diagnostics& diagnostics);
  std::uint64_t offset_in_table(const std::string& uuid, const SymbolTable& table,
                                std::uint64_t offset) const;

  std::map<std::string, SymbolTable> tables_;  // Like the next two, by UUID.
  std::map<std::string, std::vector<CodeSegment>> code_;
  std::map<std::string, std::string> archive_paths_;
};

}  // namespace corr::xctrace
