corr_test(cli RUNS_CORR USES perf_builder toolchain)
