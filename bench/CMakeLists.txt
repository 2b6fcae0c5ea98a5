add_custom_target(bench)
corr_add_subfolders()
