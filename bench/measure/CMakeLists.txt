corr_module(measure USES base)
