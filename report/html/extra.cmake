file(GLOB page_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/script/*.js ${CMAKE_CURRENT_LIST_DIR}/style/*.css)
set(page_assets ${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)
add_custom_command(
  OUTPUT ${page_assets}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${page_assets} -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${page_sources} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding the HTML report's script and style"
  VERBATIM)
target_sources(corr_report PRIVATE ${page_assets})
# Lint reads the unity file without building first.
set_source_files_properties(${page_assets} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
