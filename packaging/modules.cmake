# How a folder becomes a target.

if(CORR_SANITIZE)
  add_compile_options(-fsanitize=${CORR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CORR_SANITIZE})
endif()

# Gives a target the project's include root and warnings.
function(corr_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  # GCC 12 reports false positives for these inside std::string and std::optional.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage>)
  # Clang blames callers of std::stable_sort for a deprecated function that libstdc++ 12 uses inside it.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  if(CORR_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
endfunction()

# corr_module(name [RECURSE] USES modules... [PRIVATE libraries...])
# Builds the current folder's sources as corr_<name>.
function(corr_module name)
  cmake_parse_arguments(ARG "RECURSE" "" "USES;PRIVATE" ${ARGN})
  if(ARG_RECURSE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  else()
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(corr_${name} STATIC ${sources})
  corr_configure(corr_${name})
  list(TRANSFORM ARG_USES PREPEND corr_)
  target_link_libraries(corr_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE})
endfunction()

# Adds every folder below this one that has a CMakeLists.txt.
function(corr_add_subfolders)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS CMakeLists.txt)
  list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
  list(FILTER lists EXCLUDE REGEX /node_modules/)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
