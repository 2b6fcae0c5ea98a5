find_package(pugixml REQUIRED)
corr_test(review RUNS_CORR USES gate_simulator gate_workload perf_builder toolchain trace_builder
  PRIVATE pugixml::pugixml)
