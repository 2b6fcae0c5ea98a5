corr_module(test_support USES base)
set_target_properties(corr_test_support PROPERTIES UNITY_BUILD OFF)
target_link_libraries(corr_test_support PUBLIC doctest::doctest nlohmann_json::nlohmann_json)
target_compile_definitions(corr_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(support.cpp PROPERTIES COMPILE_DEFINITIONS
  "CORR_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";CORR_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
