find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)
target_include_directories(corr_report SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
