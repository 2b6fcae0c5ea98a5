corr_module(correlate USES model PRIVATE range-v3::range-v3)
