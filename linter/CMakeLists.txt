culift_component(model model quick)
culift_component(text text quick USES model)
culift_component(knowledge knowledge quick USES text)
culift_component(program program quick USES knowledge)
culift_component(code code small USES program)
culift_component(builds builds quick USES program)
culift_component(project project small USES builds)
culift_component(source source clang USES program)
culift_component(binary binary small USES knowledge)
culift_component(machine machine small USES binary)
culift_component(fix fix small USES text)
culift_component(report report small USES fix knowledge)
culift_component(validate validate small USES fix machine report builds)
culift_component(compile compile small USES code fix machine builds)
culift_component(cli cli small USES compile project source binary machine rules fix report validate)

file(GLOB assets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/linter/*/assets ${PROJECT_SOURCE_DIR}/rules/*/assets)
list(TRANSFORM assets APPEND /*)
culift_embed(culift_knowledge ${PROJECT_SOURCE_DIR}/rules/*.tsv ${PROJECT_SOURCE_DIR}/rules/*.md
             ${PROJECT_SOURCE_DIR}/kernels/* ${assets})
set_source_files_properties(model/product.cpp PROPERTIES COMPILE_DEFINITIONS CULIFT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(model/fmt_library.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# CLI11 is the one library here that throws.
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -fexceptions SKIP_PRECOMPILE_HEADERS ON)

add_executable(culift cli/main.cpp)
target_link_libraries(culift PRIVATE culift_cli)
# The cache tells builds apart by this identifier.
target_link_options(culift PRIVATE LINKER:--build-id=fast $<$<CONFIG:Release>:-s>)
