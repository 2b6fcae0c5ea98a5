// libFuzzer's entry points. CORR_FUZZ_TARGET names the target, and its seeds go into CORR_FUZZ_SEEDS.
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/targets.h"

namespace {

void (*chosen_target)(corr::Bytes) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("CORR_FUZZ_TARGET");
  const char* folder = std::getenv("CORR_FUZZ_SEEDS");
  for (const corr::fuzz::Target& target : corr::fuzz::all_targets()) {
    if (name == nullptr || target.name != name) continue;
    chosen_target = target.run;
    if (folder == nullptr) return 0;
    int number = 0;
    for (const std::string& seed : target.seeds()) {
      std::ofstream(std::string(folder) + "/seed-" + std::to_string(++number), std::ios::binary) << seed;
    }
    return 0;
  }
  std::fputs("Set CORR_FUZZ_TARGET to the NAME of a tests/fuzz/NAME_fuzz.cpp.\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target({data, size});
  return 0;
}
