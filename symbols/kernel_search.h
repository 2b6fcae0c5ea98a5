// Names and code for the Linux kernel and its modules, which move at every boot.
#pragma once

#include <optional>
#include <string>

#include "symbols/image_search.h"
#include "symbols/name_lists.h"

namespace corr::symbols {

class KernelSearch {
 public:
  // Throws Error if --kallsyms, --vmlinux or --kcore names something unusable.
  explicit KernelSearch(const SearchContext& context);

  FoundImage find_kernel(const Image& image);
  FoundImage find_module(ImageId id);

 private:
  struct Names {
    Kallsyms list;
    ImageStatus status{ImageState::missing};
    bool is_same_boot = false;  // Only then do the addresses of modules hold.
  };

  FoundImage find_vmlinux(const Image& image) const;
  const Names& names();
  Names find_names(const Image& kernel) const;
  bool is_this_boot(const Image& kernel) const;
  std::optional<LinkAddress> start_of_module(ImageId id);
  void attach_core(FoundImage& found, LinkAddress origin) const;

  const SearchContext& context_;
  std::optional<Names> names_;
  Object core_;
};

}  // namespace corr::symbols
