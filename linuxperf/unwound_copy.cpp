#include "linuxperf/unwound_copy.h"

#include <fstream>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/stack_marks.h"
#include "linuxperf/locator.h"
#include "linuxperf/record_walk.h"
#include "linuxperf/sample_decoder.h"
#include "linuxperf/scan.h"
#include "linuxperf/stack_dump.h"

namespace corr::linuxperf {
namespace {

// Positions in the file's header, and in an attr.
constexpr std::size_t attr_entry_size_at = 16;
constexpr std::size_t attr_section_at = 24;
constexpr std::size_t data_size_at = 48;
constexpr std::size_t feature_bits_at = 72;
constexpr std::size_t sample_type_at = 24;
constexpr std::size_t user_register_mask_at = 80;
constexpr std::size_t user_stack_size_at = 88;

std::uint64_t word_in(const std::string& bytes, std::size_t position) {
  return ByteCursor(as_bytes(bytes)).seek(position).u64();
}

void store(std::string& bytes, std::size_t position, std::uint64_t value, std::size_t size = 8) {
  if (bytes.size() < position + size) bytes.resize(position + size);
  for (std::size_t i = 0; i < size; ++i) bytes[position + i] = static_cast<char>(value >> 8 * i);
}

bool copies_stack(const Attr& attr) {
  return attr.samples(field::user_stack) && attr.samples(field::callchain);
}

// Where a stack is ended: at the innermost of the frames that start its thread. Copies hold more or
// fewer of those, which would split one function over several roots of a tree.
std::size_t depth_of_start(std::size_t deepest, const std::function<CodeRole(std::size_t)>& role_at) {
  constexpr std::size_t most_start_frames = 3;
  const std::size_t nearest = deepest - std::min(deepest, most_start_frames);
  for (std::size_t depth = nearest; depth <= deepest; ++depth) {
    if (role_at(depth) == CodeRole::main) return std::min(depth + 1, deepest);
  }
  if (role_at(deepest) != CodeRole::thread_start) return deepest;
  std::size_t depth = deepest;
  while (depth > std::max<std::size_t>(nearest, 1) && role_at(depth - 1) == CodeRole::thread_start) --depth;
  return depth;
}

class SampleRewriter {
 public:
  SampleRewriter(Contents& contents, Recording& recording, Binaries& binaries)
      : contents_(contents),
        recording_(recording),
        binaries_(binaries),
        decoder_(contents.container),
        locator_(contents.history, recording) {}

  // The record's new body, which lasts until the next call.
  Bytes body_of(const Record& record, std::uint64_t number) {
    decoder_.decode(record);
    if (!copies_stack(decoder_.attr())) return record.body;
    const SampleTail tail = decoder_.tail();
    const std::vector<std::uint64_t> frames = user_frames(record, tail, number);
    const auto position_of = [&](Bytes part) {
      return static_cast<std::size_t>(part.data() - record.body.data());
    };
    const std::size_t chain_end = position_of(tail.callchain) + tail.callchain.size();
    const std::string_view old = as_text(record.body);
    body_ = old.substr(0, chain_end);
    store(body_, position_of(tail.callchain) - 8, tail.callchain.size() / 8 + frames.size());
    for (const std::uint64_t frame : frames) store(body_, body_.size(), frame);
    body_ += old.substr(chain_end, position_of(tail.user_state) - chain_end);
    body_ += old.substr(position_of(tail.user_state) + tail.user_state.size());
    return as_bytes(body_);
  }

  UnwoundCopy finish() {
    result_.outgrown = recording_.diagnostics.count("stack_dump_too_small");
    for (const ImageId id : used_images_) {
      if (id != ImageId::none && recording_.images[id].kind == ImageKind::file)
        result_.images.push_back(recording_.images[id]);
    }
    return std::move(result_);
  }

 private:
  // As the kernel would write them: a marker, the PC, and return addresses.
  std::vector<std::uint64_t> user_frames(const Record& record, const SampleTail& tail, std::uint64_t number) {
    ++result_.samples;
    const SampleHead& head = decoder_.head();
    const bool is_user = record.cpu_mode() == CpuMode::user;
    const Moment moment = contents_.moment_of(head.context.time, number);
    const ProcessId process = locator_.task_of(head.context.pid, head.context.tid, moment).process;
    const auto locate = [&](RuntimeAddress address) {
      const Location location =
          recording_.locations[locator_.locate(process, CpuMode::user, address, moment)];
      used_images_.insert(location.image);
      return location;
    };
    const std::optional<StackDump> dump =
        parse_stack_dump(tail, decoder_.attr(), recording_.facts.architecture, std::endian::little);
    if (!dump && !is_user) return {};
    std::vector<std::uint64_t> frames{chain_marker::user, is_user ? head.ip : value_of(dump->pc)};
    locate(RuntimeAddress{frames.back()});
    result_.not_unwound += dump ? 0 : 1;
    std::vector<RuntimeAddress> calls = dump ? binaries_.unwind(*dump, locate) : std::vector{cut_short_mark};
    if (dump) {
      calls.resize(depth_of_start(calls.size(), [&](std::size_t depth) {
        return binaries_.role_of(locate(depth == 0 ? dump->pc : calls[depth - 1]));
      }));
    }
    for (const RuntimeAddress call : calls) frames.push_back(value_of(call) + 1);
    return frames;
  }

  const Contents& contents_;
  Recording& recording_;
  Binaries& binaries_;
  SampleDecoder decoder_;
  Locator locator_;
  std::string body_;
  std::set<ImageId> used_images_;
  UnwoundCopy result_;
};

// The attrs keep their flag that excludes user frames, by which a reader knows that these were unwound.
void drop_stacks_from_attrs(std::string& header, const AttrTable& attrs) {
  for (std::size_t i = 0; i < attrs.size(); ++i) {
    if (!copies_stack(attrs[i])) continue;
    const std::size_t attr = word_in(header, attr_section_at) + i * word_in(header, attr_entry_size_at);
    store(header, attr + sample_type_at, attrs[i].sample_type & ~(field::user_registers | field::user_stack));
    store(header, attr + user_register_mask_at, 0);
    store(header, attr + user_stack_size_at, 0, 4);
  }
}

// The kernel reports the build ids of files only. A 32-bit process has another vdso, at a low address.
void add_vdso_id(Record& record, std::string_view id, std::string& storage) {
  constexpr std::size_t address_at = 8;
  constexpr std::size_t identity_at = 32;
  constexpr std::size_t path_at = 64;
  if (record.type != RecordType::mmap2 || id.empty() || id.size() > 40 || record.body.size() <= path_at)
    return;
  if (!as_text(record.body).substr(path_at).starts_with("[vdso]")) return;
  storage = as_text(record.body);
  if (word_in(storage, address_at) <= UINT32_MAX) return;
  storage.replace(identity_at, 24, 24, '\0');
  store(storage, identity_at, id.size() / 2, 1);
  for (std::size_t i = 0; i < id.size() / 2; ++i)
    store(storage, identity_at + 4 + i, parse_hex(id.substr(2 * i, 2)).value_or(0), 1);
  record.misc |= misc::mmap_build_id;
  record.body = as_bytes(storage);
}

// They start with a table of their offsets in the file.
std::string moved_features(const InputFile& input, const std::string& header, std::uint64_t from,
                           std::uint64_t to) {
  std::string features = input.read(from, input.size() - from);
  std::size_t count = 0;
  for (std::size_t word = 0; word < 4; ++word)
    count += static_cast<std::size_t>(std::popcount(word_in(header, feature_bits_at + 8 * word)));
  for (std::size_t i = 0; i < count; ++i) store(features, 16 * i, word_in(features, 16 * i) - from + to);
  return features;
}

UnwoundCopy write_copy(const InputFile& input, std::ostream& out, const BinariesOf& binaries_of,
                       std::string_view vdso_id) {
  Recording recording{.name = input.name()};
  Contents contents = scan(read_container(input, recording.diagnostics), recording, {});
  if (contents.container.order != std::endian::little) throw Malformed("it is big-endian");
  const std::unique_ptr<Binaries> binaries = binaries_of(recording);
  const FileRange data = contents.container.streams.front();
  std::string header = input.read(0, data.position);
  drop_stacks_from_attrs(header, contents.container.attrs);
  out << header;

  SampleRewriter rewriter(contents, recording, *binaries);
  std::uint64_t size = 0;
  std::string start;
  std::string patched;
  for_each_record(contents.container, [&](Record record, std::uint64_t number) {
    add_vdso_id(record, vdso_id, patched);
    const Bytes body = record.type == RecordType::sample ? rewriter.body_of(record, number) : record.body;
    if (body.size() + 8 > UINT16_MAX) throw Malformed("a call chain does not fit its record");
    store(start, 0, value_of(record.type) | std::uint64_t{record.misc} << 32 | (body.size() + 8) << 48);
    out << start << as_text(body);
    size += body.size() + 8;
  });
  out << moved_features(input, header, data.position + data.size, data.position + size);
  store(header, data_size_at, size);
  out.seekp(0) << header;
  return rewriter.finish();
}

}  // namespace

UnwoundCopy write_unwound_copy(const InputFile& input, const std::string& output,
                               const BinariesOf& binaries_of, std::string_view vdso_id) {
  std::ofstream out(output, std::ios::binary);
  try {
    UnwoundCopy copy = write_copy(input, out, binaries_of, vdso_id);
    if (!out.flush()) throw Error(output, "cannot be written", "Check that the disk has free space.");
    return copy;
  } catch (const Malformed& problem) {
    throw Error(input.name(), problem.cause());
  }
}

}  // namespace corr::linuxperf
