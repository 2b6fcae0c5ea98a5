add_executable(bench_perf_workload workload/main.cpp)
corr_configure(bench_perf_workload)
target_compile_options(bench_perf_workload PRIVATE -g -fno-omit-frame-pointer)
target_link_libraries(bench_perf_workload PRIVATE Threads::Threads)

add_executable(bench_perf main.cpp live.cpp scaling.cpp)
corr_configure(bench_perf)
target_link_libraries(bench_perf PRIVATE corr_measure corr_perf_builder nlohmann_json::nlohmann_json)
target_compile_definitions(bench_perf PRIVATE CORR_PROGRAM="$<TARGET_FILE:corr>"
  CORR_WORKLOAD="$<TARGET_FILE:bench_perf_workload>")
add_dependencies(bench_perf corr bench_perf_workload)
add_dependencies(bench bench_perf)
