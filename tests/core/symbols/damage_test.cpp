// Binaries that are corrupt, or that change while they are read.
#include "core/symbols/mapped_file.h"
#include "tests/core/symbols/recorded_elf.h"

namespace corr::test {
namespace {

using namespace std::string_literals;

// The ULEB128 that takes a 64-bit position back by `distance`.
std::string backwards_by(std::uint8_t distance) {
  return static_cast<char>(0x100 - distance) + "\xff\xff\xff\xff\xff\xff\xff\xff\x01"s;
}

std::string with_length(const std::string& body) {
  return static_cast<char>(body.size()) + "\0\0\0"s + body;
}

TEST_CASE("a mapped file that is cut short reads as zeros, and says so") {
  const TemporaryDirectory folder;
  const std::string path = write_file(folder / "file", std::string(1 << 20, 'x'));
  const symbols::MappedFile file(path);
  CHECK(file.bytes()[0] == 'x');
  CHECK_FALSE(file.has_changed());
  std::filesystem::resize_file(path, 10);
  std::filesystem::remove(path);
  CHECK(file.bytes().back() == 0);
  CHECK(file.has_changed());
}

TEST_CASE_FIXTURE(RecordedElf,
                  "a binary or debug file that changes while it is read gives a warning that names it") {
  if (!record({"-gsplit-dwarf"})) return;
  REQUIRE(has_inlined_load());
  std::string changed = binary;
  SUBCASE("cut short") {
    std::filesystem::resize_file(binary, 0);
    CHECK_FALSE(scene.symbolizer().disassemble(scene.samples.front()));
    CHECK(scene.function().empty());
  }
  SUBCASE("overwritten") {
    std::ofstream(binary, std::ios::binary) << std::string(100'000, 'x');
    CHECK(scene.function().empty());
  }
  SUBCASE("its .dwo file") {
    std::filesystem::resize_file(changed += "-walk.dwo", 0);
    CHECK(scene.function() == "walk");
  }
  CHECK(contains(scene.message("debug_info_unusable"), changed + " changed while it was being read"));
}

TEST_CASE_FIXTURE(RecordedElf, "code that was handed out for a trace outlives its binary") {
  if (!record()) return;
  const std::string code = bytes_in(binary);
  const std::vector<CodeSection> sections = scene.symbolizer().code_of(ImageId{0});
  std::filesystem::resize_file(binary, 0);
  REQUIRE(sections.size() == 1);
  std::string copy(sections[0].size, '\0');
  std::ifstream(sections[0].path, std::ios::binary)
      .seekg(static_cast<std::streamoff>(sections[0].position))
      .read(copy.data(), std::ssize(copy));
  CHECK(copy == code.substr(value_of(sections[0].offset), sections[0].size));
}

TEST_CASE_FIXTURE(RecordedElf, "function names need no DWARF, and damaged DWARF costs only the lines") {
  if (!record({"-gdwarf-4", "-gdwarf-aranges"})) return;
  const auto replace = [&](const std::string& section, const std::string& bytes) {
    objcopy({"--update-section=" + section + '=' + write_file(folder / "junk", bytes)});
  };
  const std::string unit_header = "\4\0\0\0\0\0\x08"s;
  SUBCASE("junk") {
    replace(".debug_info", std::string(64, '\x7f'));
  }
  SUBCASE("a unit whose length wraps round") {
    replace(".debug_info",
            "\xff\xff\xff\xff\xf4\xff\xff\xff\xff\xff\xff\xff"s + unit_header + std::string(16, '\0'));
  }
  SUBCASE("a block whose length leads back to its own entry") {
    replace(".debug_abbrev", "\1\x11\1\0\0\2\x34\0\2\x18\0\0\0"s);
    replace(".debug_info", with_length(unit_header + "\1\2" + backwards_by(11) + '\0'));
  }
  SUBCASE("a number after a block that ends far outside the file") {
    replace(".debug_abbrev", "\1\x11\0\2\x18\x13\x0f\0\0\0"s);
    replace(".debug_info", with_length(unit_header + "\1\xff\xff\xff\xff\xff\xff\xff\x7f\1"));
  }
  SUBCASE("a function that is its own origin") {
    replace(".debug_abbrev", "\1\x11\1\0\0\2\x2e\0\x31\x11\x11\1\x12\6\0\0\0"s);
    replace(".debug_info", with_length(unit_header + "\1\2\x0c\2\0\0\0\0\0\0\0\xff\xff\xff\x7f\0"s));
  }
  SUBCASE("a line opcode whose length leads back to itself") {
    replace(".debug_line",
            with_length("\4\0"s + with_length("\1\1\1\xfb\x0e\1\0\0"s) + '\0' + backwards_by(11) + "\x7f"));
  }
  CHECK(scene.resolve(SymbolDetail::functions).front().frames.at(0).function == "walk");
  CHECK(scene.recording.diagnostics.empty());
  CHECK(scene.function() == "walk");
  CHECK_FALSE(has_lines());
  CHECK(contains(scene.message("debug_info_unusable"), binary + " is damaged"));
}

TEST_CASE_FIXTURE(RecordedElf,
                  "positions in DWARF 5 need only the line tables, and say if those are damaged") {
  if (!record({"-gdwarf-5"})) return;
  std::string section = ".debug_info";
  SUBCASE("the units") {}
  SUBCASE("the line tables") {
    section = ".debug_line";
  }
  objcopy({"--update-section=" + section + '=' + write_file(folder / "junk", with_length("\5\0junk"s))});
  const SourcePosition position = scene.resolve(SymbolDetail::positions).front().frames.at(0);
  const bool has_tables = section == ".debug_info";
  CHECK(position.function == "walk");
  CHECK(position.file.ends_with("/walk.c") == has_tables);
  CHECK(scene.recording.diagnostics.count("debug_info_unusable") == (has_tables ? 0 : 1));
}

TEST_CASE_FIXTURE(RecordedElf, "a binary with any byte changed gives answers or a warning") {
  if (!record()) return;
  const std::string intact = bytes_in(binary);
  for (std::size_t position = 0; position < intact.size(); position += 7) {
    std::string damaged = intact;
    damaged[position] = static_cast<char>(~damaged[position]);
    write_file(binary, damaged);
    const auto symbolizer = Symbolizer::create(scene.recording, {.jobs = 1});
    for (const SymbolDetail detail : {SymbolDetail::positions, SymbolDetail::lines})
      REQUIRE(symbolizer->resolve(scene.samples, detail).size() == scene.samples.size());
    symbolizer->disassemble(scene.samples.front());
  }
  CHECK(scene.recording.diagnostics.count("binary_unusable") > 0);
  CHECK(scene.recording.diagnostics.count("debug_info_unusable") > 0);
}

}  // namespace
}  // namespace corr::test
