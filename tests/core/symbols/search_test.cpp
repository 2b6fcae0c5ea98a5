// Finding the binary that ran, and refusing any other.
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "core/base/text.h"
#include "tests/core/symbols/recorded_elf.h"

namespace corr::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(RecordedElf, "a binary rebuilt after the recording is refused, naming both ids") {
  if (!record()) return;
  build_elf(folder / "walk.c", binary, "x86_64", {"-O2"});
  CHECK(scene.function().empty());
  CHECK(contains(scene.message("binary_mismatch"), id));
  CHECK(contains(scene.message("binary_mismatch"), build_id_of(binary)));
  CHECK_FALSE(scene.symbolizer().disassemble(scene.samples.front()));
}

TEST_CASE_FIXTURE(RecordedElf,
                  "without a build id a file is unverified, and refused on any evidence against it") {
  if (!record()) return;
  image().build_id.clear();
  std::string objection;
  SUBCASE("untouched") {}
  SUBCASE("newer than the recording") {
    scene.recording.facts.file_modified = 1'000'000'000;
    objection = "modified after";
  }
  SUBCASE("too small") {
    image().mapped_end = 1 << 30;
    objection = "smaller";
  }
  SUBCASE("another architecture") {
    scene.recording.facts.architecture = Architecture::arm64;
    objection = "arm64";
  }
  CHECK(scene.function() == (objection.empty() ? "walk" : ""));
  CHECK(scene.status().state == (objection.empty() ? ImageState::unverified : ImageState::mismatch));
  CHECK(contains(scene.message(objection.empty() ? "binary_unverified" : "binary_mismatch"),
                 objection.empty() ? "unverified" : objection));
}

#ifdef __linux__
TEST_CASE_FIXTURE(RecordedElf,
                  "a binary overwritten in place is refused, whatever the dates of the files say") {
  if (!record()) return;
  struct stat status{};
  REQUIRE(::stat(binary.c_str(), &status) == 0);
  image().build_id.clear();
  image().inode = status.st_ino;
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  Facts& facts = scene.recording.facts;
  facts.time_origin = now.tv_sec * 1'000'000'000 + now.tv_nsec;
  facts.file_modified = std::time(nullptr) + 3600;  // As if copied later.
  bool is_overwritten = true;
  SUBCASE("untouched") {
    is_overwritten = false;
  }
  SUBCASE("with a new date") {}
  SUBCASE("with an old date, as by cp -p") {
    fs::last_write_time(binary, fs::last_write_time(binary) - std::chrono::hours(1));
  }
  if (is_overwritten)
    facts.time_origin -= 10'000'000'000;  // The recording ended before the file was written.
  CHECK(scene.function() == (is_overwritten ? "" : "walk"));
  CHECK(contains(scene.message("binary_mismatch"), "after the recording") == is_overwritten);
}
#endif

TEST_CASE("messages name the binaries and their share of the samples, and a trifle gets no note") {
  Scene scene;
  EventCounts event;
  for (const auto& [path, samples] :
       {std::pair("/usr/lib/libsmall.so", 10), {"/usr/lib/liblarge.so", 300}, {"/no/such/app", 685}}) {
    scene.map({.path = path});
    event.counts.push_back({{scene.sample(0x1000)}, {.samples = static_cast<std::uint64_t>(samples)}});
  }
  scene.map({.path = "//anon", .kind = ImageKind::anonymous, .pid = 4'000'000'000});
  event.counts.push_back({{scene.sample(0x1000)}, {.samples = 5}});
  CHECK(contains(scene.message("jit_names_missing"), "process 4000000000"));
  scene.symbolizer().weigh(event);
  CHECK(scene.message("binaries_not_found")
            .starts_with("31% of the samples have no function name, because liblarge.so and libsmall.so are "
                         "not on this machine. "));
  CHECK(scene.message("binary_missing")
            .ends_with("% of the samples have no function name, because /no/such/app was not found. Pass it "
                       "with --symbols"));
  CHECK(scene.message("jit_names_missing").empty());
}

TEST_CASE_FIXTURE(RecordedElf,
                  "a stripped, truncated, foreign or missing binary degrades to offsets with a warning") {
  if (!record()) return;
  std::string code = "binary_unusable";
  SUBCASE("stripped") {
    objcopy({"--strip-all"});
    code = "binary_stripped";
    CHECK(scene.symbolizer().disassemble(scene.samples.front()));
  }
  SUBCASE("truncated") {
    fs::resize_file(binary, fs::file_size(binary) / 2);
  }
  SUBCASE("foreign") {
    write_file(binary, "#!/bin/sh\necho this is a script and not a binary\n");
  }
  SUBCASE("missing") {
    fs::remove(binary);
    code = "binary_missing";
  }
  CHECK(scene.function() != "walk");
  CHECK(contains(scene.message(code), binary));
}

TEST_CASE_FIXTURE(RecordedElf,
                  "a moved binary is found by --symbols, in a sysroot and in an unpacked perf archive") {
  if (!record()) return;
  std::string moved;
  SUBCASE("as a file of another name") {
    scene.options.paths = {moved = move_to(binary, folder / "renamed")};
  }
  SUBCASE("in a sysroot") {
    moved = move_to(binary, folder / "root" + binary);
    scene.options.sysroot = folder / "root";
  }
  SUBCASE("in an archive") {
    moved = move_to(binary, folder / "unpacked" + binary + '/' + id + "/elf");
    scene.options.paths = {folder / "unpacked"};
  }
  CHECK(has_lines());
  CHECK(scene.status().binary == moved);
  CHECK(scene.recording.diagnostics.empty());
}

TEST_CASE_FIXTURE(RecordedElf, "the paths tried are listed") {
  if (!record()) return;
  fs::remove(binary);
  const std::string tried = join(scene.status().tried, "\n");
  CHECK(contains(tried, binary));
  CHECK(contains(tried, "/.build-id/" + id.substr(0, 2) + '/' + id.substr(2) + "/elf"));
}

TEST_CASE_FIXTURE(RecordedElf, "a separate debug file is found by its link or its id, and serves alone") {
  if (!record()) return;
  const std::string debug = folder / "build/app.debug";
  objcopy({"--only-keep-debug", debug});
  objcopy({"--strip-all", "--add-gnu-debuglink=" + debug});
  SUBCASE("beside the binary") {}
  SUBCASE("in /usr/lib/debug") {
    move_to(debug,
            folder / "root/usr/lib/debug/.build-id/" + id.substr(0, 2) + '/' + id.substr(2) + ".debug");
    scene.options.sysroot = folder / "root";
  }
  SUBCASE("with no binary") {
    fs::remove(binary);
    scene.options.paths = {debug};
  }
  CHECK(scene.function() == "walk");
  CHECK(has_lines());
}

TEST_CASE_FIXTURE(RecordedElf,
                  "--source-map finds moved sources however they were saved, and a change is noticed") {
  if (!record()) return;
  const std::string file = folder / "walk.c";
  std::string text = bytes_in(file);
  bool is_changed = false;
  SUBCASE("as it was") {}
  SUBCASE("with a BOM and CRLF") {
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : text) saved += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
    text = saved;
  }
  SUBCASE("edited") {
    text += "int added;\n";
    is_changed = true;
  }
  fs::remove(file);
  write_file(folder / "checkout/walk.c", text);
  scene.options.source_map = {{folder / "", folder / "checkout"}};
  for (const SymbolDetail detail : {SymbolDetail::positions, SymbolDetail::lines}) {
    scene.recording.diagnostics = {};
    const auto symbolizer = Symbolizer::create(scene.recording, scene.options);
    symbolizer->resolve(scene.samples, detail);
    SourceText source;
    symbolizer->read_source(file, 1, 1, source);
    CHECK(source[file][1] == "struct node { struct node* next; long value; };");
    CHECK(scene.recording.diagnostics.count("source_changed") == (is_changed ? 1 : 0));
  }
}

TEST_CASE("a dSYM is chosen by UUID, not by name") {
  if (!have_tools({"clang", "ld64.lld", "dsymutil"})) return;
  const TemporaryDirectory folder;
  const std::string source = write_walk_source(folder);
  const std::string binary = build_macho(source, folder / "app", "arm64");
  const std::string dwarf = binary + ".dSYM/Contents/Resources/DWARF/app";
  Scene scene(Platform::apple);
  scene.map_binary(binary);
  scene.sample_function(binary, "walk");
  SUBCASE("the right one under another name is used") {
    const std::string renamed = move_to(dwarf, dwarf + "-1f2e3d4c");
    CHECK(scene.status().debug_file == renamed);
    CHECK(scene.resolve().front().frames.at(0).file == source);
  }
  SUBCASE("a wrong one under the right name is not") {
    move_to(build_macho(source, write_file(folder / "other/app", ""), "arm64", {"-O2"}) +
                ".dSYM/Contents/Resources/DWARF/app",
            dwarf);
    CHECK(scene.resolve().front().frames.at(0).file.empty());
    CHECK(contains(scene.message("debug_file_mismatch"), dwarf));
  }
  SUBCASE("it serves without its binary") {
    fs::remove(binary);
    scene.options.paths = {move_to(binary + ".dSYM", folder / "far/away.dSYM")};
    CHECK(scene.function() == "walk");
  }
}

TEST_CASE("--slide places raw addresses, given the slide or the load address") {
  if (!have_tools({"clang", "ld64.lld", "dsymutil"})) return;
  const TemporaryDirectory folder;
  const std::string binary = build_macho(write_walk_source(folder), folder / "app", "arm64");
  const std::uint64_t walk = function_in(binary, "_walk").address;
  for (const std::uint64_t given : {std::uint64_t{0x2d28000}, macho_text_address + 0x2d28000}) {
    Scene scene(Platform::apple);
    scene.options = {.paths = {binary}, .slide = given};
    scene.sample(walk + 0x2d28000, walk + 0x2d28000);
    scene.symbolizer().place_raw_addresses();
    CHECK(scene.function() == "walk");
    CHECK(scene.resolve().front().image_offset == walk - macho_text_address);
  }
}

TEST_CASE("an option that names nothing is an error") {
  Recording recording;
  for (const SymbolOptions& options : std::vector<SymbolOptions>{{.paths = {"/no/such"}},
                                                                 {.sysroot = "/no/such"},
                                                                 {.kallsyms = "/no/such"},
                                                                 {.vmlinux = "/no/such"}}) {
    CHECK(contains(error_of([&] { Symbolizer::create(recording, options); }), "/no/such"));
  }
}

}  // namespace
}  // namespace corr::test
