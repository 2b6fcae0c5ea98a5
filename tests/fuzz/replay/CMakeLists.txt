corr_test(fuzz_replay USES fuzz_targets)
