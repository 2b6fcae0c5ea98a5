// form.template: what a bundle knows about its runs besides their tables. It also holds device names and
// environment variables, which are never taken out of it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "xctrace/bundle/plist.h"
#include "xctrace/bundle/signature.h"
#include "xctrace/bundle/symbol_table.h"
#include "xctrace/capture.h"

namespace corr::xctrace {

// Any member may throw Malformed.
class Form {
 public:
  explicit Form(std::string_view content);

  std::vector<std::uint32_t> run_numbers() const;

  // Sets the facts, template name and target.
  void describe(std::uint32_t run, CapturedRun& into) const;
  std::map<CoreId, CoreKind> core_kinds(std::uint32_t run) const;
  std::map<std::uint32_t, std::string> process_names(std::uint32_t run) const;

  // Pid 0 is the kernel.
  std::vector<LoadedImage> images(std::uint32_t run, std::uint32_t pid);

  // Up to Instruments 11, names are here rather than in symbol archives. Adds them to `tables`, by UUID.
  void add_symbols(std::uint32_t run, std::uint32_t pid, std::map<std::string, SymbolTable>& tables);

 private:
  using ByKey = std::map<std::string, Plist::Value>;

  Plist::Value run_data(std::uint32_t run) const;
  Plist::Value symbols_of(std::uint32_t run, std::uint32_t pid);
  const std::vector<LoadedImage>& shared_cache_image(const std::string& cache, const std::string& key);

  Plist archive_;
  std::map<std::uint32_t, Plist::Value> runs_;
  std::map<std::uint32_t, std::map<std::uint32_t, Plist::Value>> symbols_;  // By run and pid.
  std::map<std::string, ByKey> shared_caches_;
  std::map<std::pair<std::string, std::string>, std::vector<LoadedImage>> shared_cache_images_;
};

}  // namespace corr::xctrace
