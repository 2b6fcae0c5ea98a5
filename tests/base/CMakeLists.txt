corr_test(base)
