corr_test(xctrace USES trace_builder)
