corr_test(correlate USES join_simulator report)
