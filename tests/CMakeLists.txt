find_package(doctest REQUIRED)
add_custom_target(tests)

# corr_test(name [RUNS_CORR] USES modules... [PRIVATE libraries...])
# Builds the current folder's sources as the doctest suite test_<name>.
function(corr_test name)
  cmake_parse_arguments(ARG "RUNS_CORR" "" "USES;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  corr_configure(test_${name})
  # Optimising the assertions takes longer than running them.
  target_compile_options(test_${name} PRIVATE -O0)
  list(TRANSFORM ARG_USES PREPEND corr_)
  target_link_libraries(test_${name} PRIVATE corr_test_support ${ARG_USES} ${ARG_PRIVATE})
  add_dependencies(tests test_${name})
  add_test(NAME ${name} COMMAND test_${name})
  if(ARG_RUNS_CORR)
    add_dependencies(test_${name} corr)
    set_tests_properties(${name} PROPERTIES LABELS end-to-end)
  endif()
endfunction()

corr_add_subfolders()
