corr_module(pipeline USES model xctrace linuxperf correlate symbols compare)
