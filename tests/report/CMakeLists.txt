corr_test(report USES report)
