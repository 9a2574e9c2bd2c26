# Each file is one libFuzzer target. They are built only on request, in a tree compiled with
# -fsanitize=fuzzer-no-link,address,undefined.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz-${name} PRIVATE culift_build culift_binary culift_machine)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
