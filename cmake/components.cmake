add_library(culift_options INTERFACE)
target_include_directories(culift_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/linter)
# libstdc++ 12 calls a function that it deprecates from std::stable_sort, and Clang warns of it.
target_compile_options(culift_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                       -Wno-deprecated-declarations)
target_link_libraries(culift_options INTERFACE culift_dependencies)

# The common headers cost more than most of our files, so they are compiled once for each kind of target. "quick" and
# "clang" are where a run spends its time; "small" is built with -Os, which takes less.
function(culift_precompile target kind)
  if(kind STREQUAL small)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
  endif()
  get_property(first GLOBAL PROPERTY culift_precompiled_${kind})
  if(NOT first)
    set_property(GLOBAL PROPERTY culift_precompiled_${kind} ${target})
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled/${kind}.h)
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${first})
  endif()
endfunction()

# culift_component(NAME FOLDER KIND [USES COMPONENT...]): a library of every .cpp file under FOLDER.
function(culift_component name folder kind)
  cmake_parse_arguments(PARSE_ARGV 3 component "" "" USES)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|assets/[^/]*)\\.cpp$")
  add_library(culift_${name} STATIC ${sources})
  list(TRANSFORM component_USES PREPEND culift_)
  target_link_libraries(culift_${name} PUBLIC ${component_USES} culift_options)
  culift_precompile(culift_${name} ${kind})
endfunction()

# Puts the files that match the patterns into TARGET, where embeddedFile() finds them by their path in this tree.
function(culift_embed target)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(blobs "")
  set(entries "")
  foreach(file IN LISTS files)
    string(MAKE_C_IDENTIFIER "culift/${file}" symbol)
    string(APPEND blobs "EMBED(${symbol}, \"${PROJECT_SOURCE_DIR}/${file}\")\n")
    string(APPEND entries "      {\"${file}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_files.cpp.in ${source} @ONLY)
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}" SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
