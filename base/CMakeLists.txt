corr_module(base PRIVATE ZLIB::ZLIB PkgConfig::zstd)
target_link_libraries(corr_base PUBLIC fmt::fmt Threads::Threads)
target_compile_definitions(corr_base PUBLIC CORR_VERSION="${PROJECT_VERSION}")
