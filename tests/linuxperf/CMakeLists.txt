corr_test(linuxperf USES perf_builder)
