#include "linuxperf/image_table.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/model/deleted_mark.h"

namespace corr::linuxperf {
namespace {

constexpr std::string_view anonymous_prefixes[] = {"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
                                                   "/memfd:", "[heap",     "[stack",         "[anon"};

ImageKind kind_of_user_mapping(std::string_view path) {
  if (path.starts_with("[vdso")) return ImageKind::vdso;
  const auto starts_path = [&](std::string_view prefix) { return path.starts_with(prefix); };
  return path.empty() || std::ranges::any_of(anonymous_prefixes, starts_path) ? ImageKind::anonymous
                                                                              : ImageKind::file;
}

RuntimeAddress end_of(std::uint64_t start, std::uint64_t size) {
  return RuntimeAddress{start + std::min(size, UINT64_MAX - start)};
}

// The part of an MMAP2 record between the file offset and the path.
void read_identity(ByteCursor& body, const Record& record, Image& image) {
  if ((record.misc & misc::mmap_build_id) != 0) {
    const Bytes stored = body.take(24);
    image.build_id = hex_digits(slice(stored, 4, stored[0]));
  } else {
    body.skip(8);
    if (const std::uint64_t inode = body.u64()) image.inode = inode;
    if (const std::uint64_t generation = body.u64()) image.inode_generation = generation;
  }
  body.skip(8);
}

}  // namespace

ImageTable::ImageTable(IdVector<ImageId, Image>& images)
    : images_(images),
      kernel_(images.add({.path = std::string(kernel_image_path), .kind = ImageKind::kernel})) {}

std::optional<MapRecord> ImageTable::read(const Record& record, std::endian order) {
  ByteCursor body(record.body, order);
  if (record.type == RecordType::kernel_symbol) return read_kernel_symbol(body);
  const CpuMode mode = record.cpu_mode();
  if ((record.misc & misc::mmap_data) != 0) return std::nullopt;
  const std::uint32_t pid = body.u32();
  const std::uint64_t start = body.seek(8).u64();
  const std::uint64_t size = body.u64();
  std::uint64_t offset = body.u64();
  Image image;
  if (record.type == RecordType::mmap2) read_identity(body, record, image);
  std::string_view path = body.text(body.remaining());
  path = without_deleted_mark(path);

  const bool in_kernel = mode == CpuMode::kernel || pid == unset;
  if (in_kernel && path.starts_with(kernel_image_path)) {
    Image& kernel = images_[kernel_];
    kernel.anchor_symbol = path.substr(kernel_image_path.size());
    kernel.anchor_address = RuntimeAddress{offset};
    kernel.build_id = image.build_id;
    return std::nullopt;
  }
  image.path = path;
  image.kind = in_kernel ? ImageKind::kernel_module : kind_of_user_mapping(path);
  if (image.kind == ImageKind::anonymous) {
    image = {.path = "//anon", .kind = ImageKind::anonymous, .pid = pid};
    offset = start;
  } else if (image.kind != ImageKind::file) {
    offset = 0;
  }
  image.mapped_end = image.kind == ImageKind::anonymous ? 0 : value_of(end_of(offset, size));
  return MapRecord{
      in_kernel ? unset : pid,
      {RuntimeAddress{start}, end_of(start, size), FileOffset{offset}, intern(std::move(image))}};
}

// A BPF program or trampoline. One that is being removed maps nothing.
MapRecord ImageTable::read_kernel_symbol(ByteCursor body) {
  const std::uint64_t start = body.u64();
  const std::uint32_t size = body.u32();
  const bool is_removed = (body.seek(14).u16() & 1) != 0;
  const ImageId image =
      intern({.path = std::string(body.text(body.remaining())), .kind = ImageKind::kernel_module});
  return {unset, {RuntimeAddress{start}, end_of(start, is_removed ? 0 : size), FileOffset{}, image}};
}

ImageId ImageTable::intern(Image image) {
  const auto key = std::tie(image.inode, image.pid, image.build_id, image.path);
  const auto entry = ids_.find(key);
  if (entry == ids_.end()) {
    ImageId& id = ids_[key];
    return id = images_.add(std::move(image));
  }
  Image& known = images_[entry->second];
  known.mapped_end = std::max(known.mapped_end, image.mapped_end);
  if (!known.inode_generation) known.inode_generation = image.inode_generation;
  return entry->second;
}

// perf reads the ids from disk when it finishes, so each describes the last file seen at its path.
void ImageTable::apply_build_ids(const Features& features) {
  std::map<std::string_view, std::optional<std::uint64_t>> last_inodes;
  for (const Image& image : images_) {
    if (image.inode) last_inodes[image.path] = image.inode;
  }
  for (Image& image : images_) {
    const auto ids = features.build_ids.find(image.path);
    if (ids == features.build_ids.end() || ids->second.size() != 1 || !image.build_id.empty()) continue;
    if (!image.inode || image.inode == last_inodes[image.path]) image.build_id = *ids->second.begin();
  }
}

Mapping ImageTable::kernel_mapping() const {
  return {images_[kernel_].anchor_address, RuntimeAddress{UINT64_MAX}, FileOffset{}, kernel_};
}

}  // namespace corr::linuxperf
