corr_module(record USES model linuxperf PRIVATE nlohmann_json::nlohmann_json)
