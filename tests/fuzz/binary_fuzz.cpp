// A binary and the file that completes its debug information, asked for names, lines, instructions and
// fields.
#include <fstream>

#include "analysis/code/name_data.h"
#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/process.h"
#include "core/base/temporary.h"
#include "core/symbols/object_file.h"
#include "core/symbols/symbolizer.h"

namespace corr::fuzz::binary {
namespace {

constexpr std::string_view between_files = "--next file--";
constexpr std::uint64_t most_code_bytes = 256;

// Writes N and N.more for each seed.
constexpr const char* build_seeds = R"(
cd "$0"; PATH=$1:$PATH
cat >a.c <<END
static inline int get(volatile int* at) { return *at ? at[1] : at[2] / at[3]; }
static inline int twice(int* at) { return get(at) + get(at + 9); }
__attribute__((noinline)) int sum(int* at, int n) { int s = 0; while (n--) s += twice(at + n); return s; }
struct node { struct node* next; union { int all[4]; char bit : 1; }; } first;
int main(int n, char** at) { return sum(first.next->all, n) + first.all[**at] + first.next->bit; }
END
flags="-O1 -g -ffunction-sections -fasynchronous-unwind-tables"
elf() {
  name=$1; shift
  clang --target=x86_64-linux-gnu $flags "$@" -c a.c -o a.o
  ld.lld -n -e main a.o -o "$name"; : >"$name.more"
}
elf 1 -gdwarf-4 -gdwarf-aranges
elf 2 -gdwarf-5
elf 3 -gdwarf-5 -gdwarf64 -flto
elf 4 -gdwarf-4 -gsplit-dwarf; mv a.dwo 4.more
elf 5 -gdwarf-5 -gsplit-dwarf; llvm-dwp a.dwo -o 5.more
elf 6 -fno-function-sections; mv a.o 6
clang --target=arm64-apple-macos12 $flags -c a.c -o a.o
ZERO_AR_DATE=1 ld64.lld -arch arm64 -platform_version macos 12 12 a.o -o 7; mv a.o 7.more
cat >go.s <<END
.globl main
main: .fill 64, 1, 0x90
.section .gopclntab, "a"
table: .long 0xfffffff1; .byte 0, 0, 1, 8
.quad 1, 1, main, names - table, units - table, files - table, values - table, functions - table
names: .asciz "main.main"
units: .long 0
files: .asciz "a.go"
values: .byte 0,  2, 64, 0,  20, 16, 2, 48, 0
functions: .long 0, 12, 64,  0, 0, 0, 0, 0, 1, 4, 0, 0
END
clang --target=x86_64-linux-gnu -c go.s; ld.lld -s -n -e main go.o -o 8; : >8.more
)";
constexpr int seed_count = 8;

}  // namespace

void run(Bytes input) {
  static const TemporaryDirectory folder;
  const std::string_view text = as_text(input);
  const std::size_t end = std::min(text.find(between_files), text.size());
  for (const char* name : {"app.dwp", "a.dwo", "a.o"})
    std::ofstream(folder / name, std::ios::binary)
        << text.substr(std::min(end + between_files.size(), text.size()));
  std::ofstream(folder / "app", std::ios::binary) << text.substr(0, end);

  Recording recording;
  std::vector<LocationId> locations;
  try {
    const symbols::Object object = symbols::open_objects(folder / "app").front();
    const ImageId image =
        recording.images.add({.path = object->path,
                              .kind = object->is_relocatable ? ImageKind::kernel_module : ImageKind::file,
                              .addressing = Addressing::link_address});
    const symbols::Section* code =
        object->section(object->format == symbols::ObjectFormat::elf ? ".text" : "__text");
    for (std::uint64_t step = 0; step < most_code_bytes; step += 3)
      locations.push_back(recording.locations.add(
          {{}, FileOffset{(code == nullptr ? 0 : value_of(code->range.start)) + step}, image}));
  } catch (const Malformed&) {
    return;
  }
  const auto symbolizer = Symbolizer::create(recording, {.jobs = 1});
  symbolizer->resolve(locations, SymbolDetail::positions);
  symbolizer->resolve(locations, SymbolDetail::lines);
  symbolizer->disassemble(locations.front());
  Profile profile{.events = {{}}};
  profile.symbols.resize(locations.size());
  for (const LocationId location : locations) profile.events.front().counts.push_back({{location}});
  name_sampled_data(profile, recording, *symbolizer);
}

std::vector<std::string> seeds() {
  const TemporaryDirectory folder;
  const ProcessResult built = run_process({"sh", "-ec", build_seeds, folder.path(), CORR_LLVM_TOOLS});
  if (!built.succeeded())
    throw Error("the seeds", "cannot be built: " + built.errors, "Run scripts/setup test.");
  const auto content_of = [&](const std::string& name) {
    const InputFile file = InputFile::open_raw(folder / name);
    return file.read(0, file.size());
  };
  std::vector<std::string> all;
  all.reserve(seed_count);
  for (int seed = 1; seed <= seed_count; ++seed)
    all.push_back(content_of(std::to_string(seed)).append(between_files) +
                  content_of(std::to_string(seed) + ".more"));
  return all;
}

}  // namespace corr::fuzz::binary
