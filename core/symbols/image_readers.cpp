#include "core/symbols/image_readers.h"

#include "core/base/parallel.h"

namespace corr::symbols {

ImageReaders::ImageReaders(const SearchContext& context, Findings& findings)
    : recording_(context.recording),
      findings_(findings),
      context_(context),
      kernel_(context),
      jit_(context),
      background_(context.options.jobs) {}

ImageReader& ImageReaders::of(ImageId id) {
  Slot& slot = sought(id);
  slot.finish_preparing();
  if (!std::exchange(slot.is_used, true)) findings_.add_search(id, slot.reader->found());
  return *slot.reader;
}

void ImageReaders::expect(ImageId id, SymbolDetail detail) {
  if (is_linux_kernel_code(id)) {
    if (recording_.images[id].kind == ImageKind::kernel) kernel_.expect(recording_.images[id], background_);
    return;
  }
  Slot& slot = sought(id);
  if (slot.is_used || slot.preparing.valid() || !slot.reader->found().is_usable()) return;
  slot.preparing = background_.add([reader = slot.reader.get(), detail] { reader->prepare(detail); });
}

void ImageReaders::for_each(std::span<const ImageId> ids, SymbolDetail detail, const Work& work) {
  std::vector<ImageId> ready;
  for (const ImageId id : ids) {
    // The search for the kernel waits for its names, which can load during the work on the other images.
    if (!is_linux_kernel_code(id)) {
      sought(id);
      ready.push_back(id);
    } else if (ids.size() > 1) {
      expect(id, detail);
    }
  }
  parallel_for(ready.size(), context_.options.jobs, [&](std::size_t job) {
    Slot& slot = slots_[value_of(ready[job])];
    slot.finish_preparing();
    work(ready[job], *slot.reader);
  });
  for (const ImageId id : ids) {
    ImageReader& reader = of(id);
    if (is_linux_kernel_code(id)) work(id, reader);
  }
}

std::vector<const ImageReader*> ImageReaders::used() const {
  std::vector<const ImageReader*> readers;
  for (const Slot& slot : slots_) {
    if (slot.is_used) readers.push_back(slot.reader.get());
  }
  return readers;
}

void ImageReaders::Slot::finish_preparing() {
  if (preparing.valid()) std::exchange(preparing, {}).get();
}

bool ImageReaders::is_linux_kernel_code(ImageId id) const {
  const ImageKind kind = recording_.images[id].kind;
  return recording_.facts.platform != Platform::apple &&
         (kind == ImageKind::kernel || kind == ImageKind::kernel_module);
}

ImageReaders::Slot& ImageReaders::sought(ImageId id) {
  if (slots_.size() <= value_of(id)) slots_.resize(recording_.images.size());
  Slot& slot = slots_[value_of(id)];
  if (!slot.reader) slot.reader = std::make_unique<ImageReader>(search_for(id), context_.options.jobs);
  return slot;
}

FoundImage ImageReaders::search_for(ImageId id) {
  const Image& image = recording_.images[id];
  if (image.addressing == Addressing::none) return {.status = {ImageState::not_sought}};
  if (image.kind == ImageKind::anonymous) return jit_.find_names(image);
  if (is_linux_kernel_code(id))
    return image.kind == ImageKind::kernel ? kernel_.find_kernel(image) : kernel_.find_module(id);
  FoundImage found = find_binary(context_, image);
  jit_.improve_injected(found, image);
  return found;
}

}  // namespace corr::symbols
