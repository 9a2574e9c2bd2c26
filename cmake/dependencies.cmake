# Everything is linked statically, so that the binary needs only the C library.
find_path(CULIFT_LLVM_ROOT include/clang/Tooling/Tooling.h PATHS /usr/lib/llvm-22 ${CMAKE_PREFIX_PATH}
          NO_DEFAULT_PATH REQUIRED DOC "Where Clang 22 and LLVM 22 are installed")
find_package(LLVM 22.1 REQUIRED CONFIG PATHS ${CULIFT_LLVM_ROOT} NO_DEFAULT_PATH)
find_package(Threads REQUIRED)
find_path(CULIFT_FMT_INCLUDE fmt/format-inl.h REQUIRED)
find_path(CULIFT_CLI11_INCLUDE CLI/CLI.hpp REQUIRED)
find_path(CULIFT_TOML_INCLUDE toml++/toml.h REQUIRED)

# The archives are named directly: the packages' own targets pull in the shared libLLVM, libxml2 and Z3.
set(clang_parts Tooling Frontend Driver Options Parse Serialization Sema APINotes Analysis AnalysisLifetimeSafety
    Edit ASTMatchers AST Lex Basic Support)
set(llvm_parts WindowsDriver Option Plugins FrontendOpenMP FrontendOffloading FrontendHLSL FrontendAtomic
    FrontendDirective FrontendDriver ScalarOpts TransformUtils Analysis ProfileData Symbolize DebugInfoGSYM
    DebugInfoDWARF DebugInfoDWARFLowLevel DebugInfoPDB DebugInfoCodeView DebugInfoMSF DebugInfoBTF ObjectYAML Object
    IRReader AsmParser BitReader Core Remarks BitstreamReader MCParser MC TextAPI BinaryFormat TargetParser Support
    Demangle)
list(TRANSFORM clang_parts PREPEND clang)
list(TRANSFORM llvm_parts PREPEND LLVM)
set(archives)
foreach(part IN LISTS clang_parts llvm_parts ITEMS zstd lz4 z)
  find_library(CULIFT_ARCHIVE_${part} lib${part}.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
  mark_as_advanced(CULIFT_ARCHIVE_${part})
  list(APPEND archives ${CULIFT_ARCHIVE_${part}})
endforeach()

add_library(culift_dependencies INTERFACE)
target_include_directories(culift_dependencies SYSTEM INTERFACE
                           ${LLVM_INCLUDE_DIRS} ${CULIFT_FMT_INCLUDE} ${CULIFT_CLI11_INCLUDE} ${CULIFT_TOML_INCLUDE})
target_link_libraries(culift_dependencies INTERFACE ${archives} Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(culift_dependencies INTERFACE -fuse-ld=lld -static-libstdc++ -static-libgcc LINKER:--gc-sections)
