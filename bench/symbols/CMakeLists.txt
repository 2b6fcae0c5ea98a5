add_executable(bench_symbols main.cpp)
corr_configure(bench_symbols)
target_link_libraries(bench_symbols PRIVATE corr_measure corr_symbols corr_perf_builder)
target_compile_definitions(bench_symbols PRIVATE CORR_PROGRAM="$<TARGET_FILE:corr>"
  CORR_COMPILER="${CMAKE_CXX_COMPILER}" CORR_LLVM_TOOLS="${CORR_LLVM_TOOLS}")
add_dependencies(bench_symbols corr)
add_dependencies(bench bench_symbols)
