corr_module(linuxperf USES model)
add_subdirectory(pt)
