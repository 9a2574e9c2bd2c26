cmake_minimum_required(VERSION 3.25)

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fno-exceptions" CACHE STRING "")
set(CMAKE_CXX_FLAGS_SANITIZE
    "-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-exceptions"
    CACHE STRING "")
project(culift VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

option(CULIFT_TESTS "Build the unit tests" ON)
option(CULIFT_UNITY "Compile the files of each folder as one" ON)

include(cmake/dependencies.cmake)
include(cmake/components.cmake)

add_subdirectory(linter)
add_subdirectory(rules)
if(CULIFT_TESTS)
  add_subdirectory(test)
endif()
include(cmake/install.cmake)
