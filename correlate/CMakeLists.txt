corr_module(correlate USES model)
