corr_test(annotate RUNS_CORR USES report toolchain perf_builder)
