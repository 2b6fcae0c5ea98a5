corr_test(api USES api)
