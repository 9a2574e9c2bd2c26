find_package(GTest REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(culift-unit-tests ${unit_sources})
target_link_libraries(culift-unit-tests PRIVATE culift_cli GTest::gtest_main)
culift_precompile(culift-unit-tests small)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(fuzz)
