corr_module(report RECURSE USES model correlate PRIVATE nlohmann_json::nlohmann_json)
if(TARGET corr_compare)
  target_link_libraries(corr_report PUBLIC corr_compare)
endif()

file(GLOB extras CONFIGURE_DEPENDS */extra.cmake)
foreach(extra ${extras})
  include(${extra})
endforeach()
