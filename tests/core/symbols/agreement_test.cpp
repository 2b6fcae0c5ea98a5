// Real binaries in each layout, with llvm-symbolizer and llvm-objdump as the reference.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "tests/core/symbols/scene.h"

namespace corr::test {
namespace {

std::string position_of(const Symbol& symbol) {
  if (symbol.frames.empty()) return {};
  return fmt::format("{} {}:{}", symbol.frames.back().function, symbol.frames.front().file,
                     symbol.frames.front().line);
}

// `mapped` is the file that ran, if that is not `binary` but a fat file that holds it.
void check_agreement(const std::string& binary, Platform platform, const std::string& mapped = {}) {
  Scene scene(platform);
  scene.map_binary(binary).path = mapped.empty() ? binary : mapped;
  std::vector<std::string> command{tool("llvm-symbolizer"), "--output-style=GNU", "--obj=" + binary};
  for (const char* name : {"walk", "main"}) {
    for (const std::uint64_t address : scene.sample_function(binary, name).addresses)
      command.push_back(hex(address));
  }
  const std::vector<Symbol> positions = scene.resolve(SymbolDetail::positions);
  const std::vector<Symbol> symbols = scene.resolve();
  CHECK(std::ranges::equal(positions, symbols, {}, position_of, position_of));
  std::string ours;
  std::size_t deepest = 0;
  for (const Symbol& symbol : symbols) {
    deepest = std::max(deepest, symbol.frames.size());
    if (symbol.frames.empty()) ours += "??\n??:0\n";  // Padding.
    for (const SourcePosition& frame : symbol.frames) {
      ours += fmt::format("{}\n{}:{}\n", frame.function.empty() ? "??" : frame.function,
                          frame.file.empty() ? "??" : frame.file, frame.line);
    }
  }
  std::string theirs;
  const std::string answer = output_of(command);
  for (const std::string_view line : split(trim(answer), '\n')) {
    theirs.append(line.substr(0, line.find(" (discriminator"))) += '\n';
  }
  CHECK(ours == theirs);
  CHECK(deepest == 3);
  CHECK(scene.status().state == ImageState::verified);
  CHECK(scene.recording.diagnostics.empty());
}

TEST_CASE("every PC of an ELF file agrees with llvm-symbolizer, whatever its linker, layout and DWARF") {
  if (!have_tools({"clang", "ld.lld", "llvm-symbolizer"})) return;
  const TemporaryDirectory folder;
  const std::string source = write_walk_source(folder);
  std::vector<std::pair<std::string, std::vector<std::string>>> builds{
      {"arm64", {"-fPIE", "-pie"}},
      {"arm64", {"-static"}},
      {"x86_64", {"-gdwarf-4"}},
      {"x86_64", {"-gdwarf-5", "-gdwarf64"}},
      {"x86_64", {"-gz=zlib"}},
      {"x86_64", {"-gz=zstd"}},
      {"x86_64", {"-flto"}},
      {"x86_64", {"-gdwarf-4", "-gsplit-dwarf"}},
      {"x86_64", {"-gdwarf-5", "-gsplit-dwarf"}}};
  std::vector<std::string> linkers{"lld"};
#if defined(__linux__) && defined(__x86_64__)
  for (const std::string linker : {"bfd", "mold"}) {
    if (have_tools({"ld." + linker})) linkers.push_back(linker);
  }
#endif
  for (const std::string& linker : linkers) {
    builds.push_back({"x86_64", {"-fuse-ld=" + linker, "-fPIE", "-pie"}});
    builds.push_back({"x86_64", {"-fuse-ld=" + linker, "-no-pie"}});
  }
  for (const auto& [architecture, flags] : builds) {
    const std::string name = architecture + join(flags, "");
    INFO(name);
    check_agreement(build_elf(source, folder / name, architecture, flags), Platform::gnu_linux);
  }
}

TEST_CASE("every PC of a thin or fat Mach-O file agrees with llvm-symbolizer") {
  if (!have_tools({"clang", "ld64.lld", "dsymutil", "llvm-lipo", "llvm-symbolizer"})) return;
  const TemporaryDirectory folder;
  const std::string source = write_walk_source(folder);
  const std::string arm = build_macho(source, folder / "arm", "arm64");
  const std::string intel = build_macho(source, folder / "intel", "x86_64", {"-gdwarf-5"});
  check_agreement(arm, Platform::apple);
  check_agreement(intel, Platform::apple);

  const std::string dwarf = ".dSYM/Contents/Resources/DWARF/";
  const std::string fat = write_file(folder / "fat/app", "");
  output_of({tool("llvm-lipo"), "-create", arm, intel, "-output", fat});
  output_of({tool("llvm-lipo"), "-create", arm + dwarf + "arm", intel + dwarf + "intel", "-output",
             write_file(fat + dwarf + "app", "")});
  check_agreement(arm, Platform::apple, fat);
  check_agreement(intel, Platform::apple, fat);
}

TEST_CASE("a listing has llvm-objdump's instructions, with their loads, targets and inline chains") {
  if (!have_tools({"clang", "ld.lld"})) return;
  const TemporaryDirectory folder;
  for (const std::string architecture : {"x86_64", "arm64"}) {
    INFO(architecture);
    const std::string binary = build_elf(write_walk_source(folder), folder / architecture, architecture);
    Scene scene;
    scene.map_binary(binary);
    const BuiltFunction walk = scene.sample_function(binary, "walk");
    const Listing listing = scene.symbolizer().disassemble(scene.samples[1]).value_or(Listing());
    CHECK(listing.function == "walk");
    REQUIRE(listing.instructions.size() > 5);
    REQUIRE(listing.instructions.size() <= walk.instructions.size());  // Less the padding.
    for (std::size_t i = 0; i < listing.instructions.size(); ++i) {
      const std::string& text = listing.instructions[i].text;
      CHECK(walk.instructions[i].starts_with(text.substr(0, text.find(' '))));
      CHECK(scene.symbolizer().access_of(scene.recording.locations[scene.samples[i]]).loads ==
            listing.instructions[i].loads);
    }
    CHECK(std::ranges::any_of(listing.instructions, [](const Instruction& code) {
      return code.loads && code.frames.size() == 3 && code.frames.front().line == walk_load_line;
    }));

    scene.sample_function(binary, "main");
    const Listing caller =
        scene.symbolizer().disassemble(scene.samples[walk.addresses.size()]).value_or(Listing());
    const auto call = std::ranges::find(caller.instructions, "walk", &Instruction::target_name);
    REQUIRE(call != caller.instructions.end());
    CHECK(call->target == listing.instructions.front().image_offset);
    CHECK(call->text.ends_with(' ' + hex(listing.instructions.front().image_offset)));
  }
}

TEST_CASE("a PLT entry is named after the function that it reaches") {
  if (!have_tools({"clang", "ld.lld"})) return;
  const TemporaryDirectory folder;
  const std::string source =
      write_file(folder / "calls.c", "int one(void), two(void); int main(void) { return one() * two(); }");
  std::vector<std::pair<std::string, std::string>> builds{{"x86_64", "lld"}, {"arm64", "lld"}};
#if defined(__linux__) && defined(__x86_64__)
  for (const std::string linker : {"bfd", "mold"}) {
    if (have_tools({"ld." + linker})) builds.emplace_back("x86_64", linker);
  }
#endif
  for (const auto& [architecture, linker] : builds) {
    const std::string binary = build_elf(source, folder / (architecture + linker), architecture,
                                         {"-fPIC", "-shared", "-fuse-ld=" + linker});
    INFO(binary);
    Scene scene;
    scene.map_binary(binary);
    scene.sample_function(binary, "main");
    const Listing listing = scene.symbolizer().disassemble(scene.samples.front()).value_or(Listing());
    std::vector<std::string> callees;
    for (const Instruction& code : listing.instructions) {
      if (code.target) callees.push_back(code.target_name);
    }
    CHECK(join(callees, " ") == "one@plt two@plt");
  }
}

TEST_CASE("many units with inlines give the same answers on any number of threads") {
  if (!have_tools({"clang", "ld.lld"})) return;
  const TemporaryDirectory folder;
  constexpr int unit_count = 40;  // More than are kept parsed.
  std::string text = "static inline int get(volatile int* at) { return *at; }\n";
  for (int i = 0; i < 5; ++i)
    text += fmt::format("__attribute__((used)) static int f{0}(int* at) {{ return get(at + {0}); }}\n", i);
  const std::string object =
      build_elf(write_file(folder / "unit.c", text), folder / "unit.o", "x86_64", {"-c"});
  const std::string binary =
      build_elf(write_walk_source(folder), folder / "many", "x86_64", std::vector(unit_count, object));
  const std::uint64_t start = file_offset_in(binary, function_in(binary, "f0").address);
  const std::string id = build_id_of(binary);
  const auto frames_with = [&](unsigned jobs) {
    Scene scene;
    scene.options.jobs = jobs;
    scene.map({.path = binary, .build_id = id});
    for (std::uint64_t i = 0; i < 20'000; ++i) scene.sample(start + i * 7 % 3200);
    scene.resolve();  // The second answer comes from units that were discarded.
    std::vector<std::vector<SourcePosition>> frames;
    for (Symbol& symbol : scene.resolve()) frames.push_back(std::move(symbol.frames));
    return frames;
  };
  const auto frames = frames_with(1);
  REQUIRE(frames.front().size() == 2);
  CHECK(frames.front().front().function == "get");
  CHECK(std::ranges::count(frames, frames.front()) >= unit_count * 6);
  CHECK(frames == frames_with(4));
}

}  // namespace
}  // namespace corr::test
