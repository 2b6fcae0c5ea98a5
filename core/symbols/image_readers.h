// The reader of each image of a recording. An image is sought when it is first needed or expected, and what
// came of the search is reported when it is first used.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/base/background.h"
#include "core/symbols/findings.h"
#include "core/symbols/image_reader.h"
#include "core/symbols/jit_search.h"
#include "core/symbols/kernel_search.h"

namespace corr::symbols {

class ImageReaders {
 public:
  // Both must outlive this.
  ImageReaders(const SearchContext& context, Findings& findings);

  ImageReader& of(ImageId id);

  // Starts to read the image's tables on a spare thread.
  void expect(ImageId id, SymbolDetail detail);

  // Calls `work` for each image, on several threads at once.
  using Work = std::function<void(ImageId, ImageReader&)>;
  void for_each(std::span<const ImageId> ids, SymbolDetail detail, const Work& work);

  // Those that `of` has given, in the order of their ids.
  std::vector<const ImageReader*> used() const;

 private:
  struct Slot {
    std::unique_ptr<ImageReader> reader;
    std::shared_future<void> preparing;  // While it is valid, the reader belongs to another thread.
    bool is_used = false;

    void finish_preparing();
  };

  bool is_linux_kernel_code(ImageId id) const;
  Slot& sought(ImageId id);
  FoundImage search_for(ImageId id);

  const Recording& recording_;
  Findings& findings_;
  const SearchContext& context_;
  KernelSearch kernel_;
  JitSearch jit_;
  std::vector<Slot> slots_;  // By image.
  Background background_;    // Last, as its work uses the rest.
};

}  // namespace corr::symbols
