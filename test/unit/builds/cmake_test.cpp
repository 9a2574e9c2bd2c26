#include "builds/cmake/read_cmake.h"
#include "model/cmake_facts.h"
#include "test/unit/builds/read_project.h"

namespace culift {
namespace {

const std::string kStart = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX CUDA)\n";
const std::string kOldStart = "cmake_minimum_required(VERSION 3.5)\nPROJECT(p)\nFIND_PACKAGE(CUDA REQUIRED)\n";
const std::string kProgram = "\nadd_executable(app main.cu)\n";

ReadProject read(const std::string &top, Tree others = {}, Version target = {13, 0}) {
  others["CMakeLists.txt"] = top;
  others["main.cu"] = "";
  return {readCMake, others, target};
}

std::string architecturesAfter(const std::string &code, Version target = {13, 0}) {
  return read(kStart + code + kProgram, {}, target).architectures();
}

TEST(CMake, MakesUpTheCommandsOfATarget) {
  const ReadProject project = read(kStart + R"(
set(CMAKE_CUDA_STANDARD 14)
add_executable(app main.cu)
set_target_properties(app PROPERTIES CUDA_ARCHITECTURES "60-real;80-virtual;90" CUDA_SEPARABLE_COMPILATION ON)
target_include_directories(app PRIVATE include)
target_compile_definitions(app PRIVATE N=4))");
  const std::string gencode = "-gencode=arch=compute_60,code=[sm_60] -gencode=arch=compute_80,code=[compute_80] "
                              "-gencode=arch=compute_90,code=[compute_90,sm_90]";
  const std::string object = "build/CMakeFiles/app.dir/main.cu.o";
  const std::string linked = "build/CMakeFiles/app.dir/cmake_device_link.o";
  EXPECT_EQ(project.lines(), "/usr/local/cuda/bin/nvcc -DN=4 -Iinclude -std=c++14 " + gencode +
                                 " -rdc=true -c main.cu -o " + object + "\n/usr/local/cuda/bin/nvcc " + gencode +
                                 " -dlink " + object + " -lcudadevrt -o " + linked + "\nc++ " + object + " " + linked +
                                 " -o build/app -lcudadevrt -lcudart_static\n");
  EXPECT_EQ(project.text(project.reading.commands[0].cmakeTarget->declaration), "add_executable(app main.cu)");
}

TEST(CMake, GivesTheDeviceLinkTheLibraryFolders) {
  const ReadProject project = read(kStart + "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)" + kProgram +
                                   "target_link_directories(app PRIVATE vendor)\ntarget_link_libraries(app sum)");
  EXPECT_TRUE(holds(project.lines("-dlink"), "-Lvendor -lsum"));
}

TEST(CMake, LeavesAResolvedLibraryOutOfTheDeviceLink) {
  const ReadProject project = read(kStart + R"(set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(open main.cu)
add_library(sealed main.cu)
set_property(TARGET sealed PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
add_executable(app main.cu)
target_link_libraries(app sealed open))");
  EXPECT_TRUE(holds(project.lines("-dlink"), "app.dir/main.cu.o build/libopen.a -lcudadevrt"));
}

TEST(CMake, TracesAnArchitectureThroughFunctionsAndIncludes) {
  const ReadProject project =
      read(kStart + "include(cmake/gpus.cmake)\nadd_gpus(LIST ${gpus})" + kProgram, {{"cmake/gpus.cmake", R"(
set(gpus "sm52,sm86")
function(add_gpus)
  cmake_parse_arguments(arg "" LIST "" ${ARGN})
  string(REGEX MATCHALL "[0-9]+" numbers "${arg_LIST}")
  set(CMAKE_CUDA_ARCHITECTURES ${numbers} PARENT_SCOPE)
endfunction())"}});
  EXPECT_EQ(project.architectures(), "52 86");
  EXPECT_EQ(project.placeOf("52"), "gpus.cmake:52");
}

TEST(CMake, AnswersVersionTestsForTheTarget) {
  const std::string guarded = R"(find_package(CUDAToolkit)
set(CMAKE_CUDA_ARCHITECTURES 80)
if(CUDAToolkit_VERSION_MAJOR LESS 13 AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.0)
  set(OLD_TOOLKIT ON)
endif()
if(OLD_TOOLKIT)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 60)
endif())";
  EXPECT_EQ(architecturesAfter(guarded), "80");
  EXPECT_EQ(architecturesAfter(guarded, {12, 9}), "80 60");
}

TEST(CMake, KnowsThatEnablingCudaChoosesADefault) {
  const std::string tooLate = "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 60)\nendif()";
  EXPECT_EQ(architecturesAfter(tooLate), "");
  EXPECT_EQ(read("cmake_minimum_required(VERSION 3.10)\nproject(p CUDA)\n" + tooLate + kProgram).architectures(), "60");
}

TEST(CMake, KeepsArchitecturesThatOnlyTheCompilerCheckSees) {
  EXPECT_EQ(read("set(CMAKE_CUDA_ARCHITECTURES 52)\n" + kStart + "set(CMAKE_CUDA_ARCHITECTURES 90)" + kProgram)
                .architectures(),
            "90 52");
}

TEST(CMake, AnswersProcessesThatAskNvcc) {
  EXPECT_EQ(architecturesAfter(R"(
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
string(REGEX REPLACE ".*release ([0-9]+)\\..*" "\\1" major "${banner}")
execute_process(COMMAND nvcc --list-gpu-code COMMAND grep sm_8 OUTPUT_VARIABLE known)
set(CMAKE_CUDA_ARCHITECTURES)
foreach(gpu 60 80)
  if(major EQUAL 13 AND known MATCHES "sm_${gpu}")
    set(chosen ${chosen} ${gpu})
  endif()
endforeach()
set(CMAKE_CUDA_ARCHITECTURES ${chosen}))"),
            "80");
}

TEST(CMake, RunsAndWritesNothing) {
  const Tree tree = {{"CMakeLists.txt", kStart + R"(
execute_process(COMMAND touch ${CMAKE_SOURCE_DIR}/ran)
file(WRITE ${CMAKE_SOURCE_DIR}/gpus.cmake [[set(CMAKE_CUDA_ARCHITECTURES 86)]])
file(REMOVE main.cu)
include(gpus.cmake))" + kProgram},
                     {"main.cu", ""}};
  const ReadProject project(readCMake, tree);
  EXPECT_EQ(project.architectures(), "86");
  EXPECT_EQ(project.folder().tree(), tree);
}

TEST(CMake, ExploresNestedOptionsAndComparedValues) {
  const ReadProject project = read(R"(project(p CXX)
option(WITH_GPU "" OFF)
if(WITH_GPU)
  add_subdirectory(gpu)
endif())",
                                   {{"gpu/CMakeLists.txt", R"(enable_language(CUDA)
set(CARD new CACHE STRING "")
set(CMAKE_CUDA_ARCHITECTURES 90)
if(CARD STREQUAL "kepler")
  set(CMAKE_CUDA_ARCHITECTURES 35)
endif()
add_library(k ../main.cu))"}});
  EXPECT_EQ(project.architectures(), "(90 if WITH_GPU=ON) (35 if WITH_GPU=ON CARD=kepler)");
}

TEST(CMake, ExploresTwoOptionsOfOneTest) {
  EXPECT_EQ(architecturesAfter("if(ONE AND TWO)\nset(CMAKE_CUDA_ARCHITECTURES 50)\nendif()"), "(50 if ONE=ON TWO=ON)");
}

TEST(CMake, ExploresTheBranchesAfterTheDefaultOne) {
  EXPECT_EQ(architecturesAfter(R"(set(CARD ampere CACHE STRING "")
if(CARD STREQUAL "ampere")
  set(CMAKE_CUDA_ARCHITECTURES 80)
elseif(CARD STREQUAL "pascal")
  set(CMAKE_CUDA_ARCHITECTURES 60)
endif())"),
            "80 (60 if CARD=pascal)");
}

TEST(CMake, ExploresEnvironmentVariables) {
  const std::string body = ")\nset(CMAKE_CUDA_ARCHITECTURES 35)\nendif()";
  EXPECT_EQ(architecturesAfter(R"(if("$ENV{LAB}" STREQUAL "old")" + body), "(35 if ENV{LAB}=old)");
  EXPECT_EQ(architecturesAfter("if($ENV{LAB}" + body), "(35 if ENV{LAB}=ON)");
  EXPECT_EQ(architecturesAfter("if(DEFINED ENV{LAB}" + body), "(35 if ENV{LAB}=ON)");
}

TEST(CMake, GivesTheProjectsFlagsToATargetOfAnotherPackagesCommand) {
  const std::string start = kStart + "set(CMAKE_CUDA_ARCHITECTURES 52)\n";
  EXPECT_EQ(read(start + "ament_auto_add_library(node SHARED main.cu)").architectures(), "52");
  EXPECT_TRUE(holds(read(start + "blt_add_executable(NAME app SOURCES main.cu)").lines(" -c "), "? -c main.cu"));
}

TEST(CMake, HandsFindCudaTheDialectOfTheHostFlags) {
  const ReadProject project = read(kOldStart + "set(CMAKE_CXX_FLAGS -std=c++14)\ncuda_add_executable(app main.cu)");
  EXPECT_TRUE(holds(project.lines(" -c "), "-Xcompiler=-std=c++14"));
}

TEST(CMake, KnowsWhatBringsTheFolderOfThrust) {
  const auto command = [](const std::string &start, const std::string &library, const Tree &others = {}) {
    return read(start + "\nfind_package(CUDAToolkit)\nadd_executable(app main.cpp)\ntarget_link_libraries(app " +
                    library + ")",
                others)
        .lines(" -c ");
  };
  const Tree configured = {
      {"build/CMakeCache.txt", "CMAKE_CACHE_MAJOR_VERSION:INTERNAL=4\nCMAKE_CACHE_MINOR_VERSION:INTERNAL=2\n"}};
  EXPECT_TRUE(holds(command(kStart, "CUDA::cudart"), "include/cccl"));
  EXPECT_TRUE(holds(command(kStart, "CUDA::cudart", configured), "include/cccl"));
  EXPECT_TRUE(holds(command("cmake_minimum_required(VERSION 4.1)", "CUDA::cudart"), "include/cccl"));
  EXPECT_TRUE(holds(command(kStart, "CCCL::CCCL"), "include/cccl"));
  EXPECT_TRUE(holds(command(kStart + "thrust_create_target(Host)", "Host"), "include/cccl"));
}

TEST(CMake, ReadsTheEnvironmentAndNullsOfPresets) {
  const ReadProject project = read(kStart + kProgram, {{"CMakePresets.json", R"({"configurePresets": [
{"name": "base", "hidden": true, "cacheVariables": {"CMAKE_CUDA_ARCHITECTURES": "52"}},
{"name": "fresh", "inherits": "base", "cacheVariables": {"CMAKE_CUDA_ARCHITECTURES": null}},
{"name": "lab", "environment": {"CARD": "61"}, "cacheVariables": {"CMAKE_CUDA_ARCHITECTURES": "$env{CARD}"}}]})"}});
  EXPECT_EQ(project.architectures(), "(61 if preset=lab)");
}

TEST(CMake, LeavesOutWhatTheProjectRefusesOrOtherPlatformsBuild) {
  for (const char *test : {"KEPLER)\nmessage(FATAL_ERROR no", "WIN32", "APPLE OR MSVC", "USE_HIP"})
    EXPECT_EQ(architecturesAfter(std::string("if(") + test + ")\nset(CMAKE_CUDA_ARCHITECTURES 35)\nendif()"), "")
        << test;
}

TEST(CMake, TakesNoSwitchFromCodeThatIsDeadOnTheTarget) {
  for (const std::string setting :
       {"option(KEPLER \"\" ON)", "set(KEPLER ON CACHE INTERNAL \"\")", "set(KEP${rest} ON)"})
    EXPECT_EQ(architecturesAfter("if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)\n" + setting +
                                 "\nendif()\nif(KEPLER)\nset(CMAKE_CUDA_ARCHITECTURES 35)\nendif()"),
              "")
        << setting;
}

TEST(CMake, KeepsFlagsCertainAroundAnUnknownDefinition) {
  const ReadProject project = read(kStart +
                                   "set(CMAKE_CUDA_FLAGS -arch=sm_80)\ncheck_include_file(x.h HAS_X)\nif(HAS_X)\n"
                                   "string(APPEND CMAKE_CUDA_FLAGS \" -DX\")\nendif()" +
                                   kProgram);
  EXPECT_TRUE(holds(project.line(project.reading.commands[0]), "nvcc -arch=sm_80 -D? -c"));
}

TEST(CMake, DoesNotBlameTheProjectForAnArchitectureThatTheUserPasses) {
  EXPECT_FALSE(holds(architecturesAfter(R"(set(SM 80 CACHE STRING "")
if(SM EQUAL 35)
  add_definitions(-DSMALL)
endif()
set(CMAKE_CUDA_ARCHITECTURES ${SM}))"),
                     "35"));
}

TEST(CMake, OnlyGuessesAtWhatAnUnknownConditionChooses) {
  EXPECT_EQ(architecturesAfter(R"(try_run(status built . probe.cu)
set(CMAKE_CUDA_ARCHITECTURES 80)
if(status EQUAL 0)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 35)
endif())"),
            "80 (35 if perhaps if(status EQUAL 0) holds)");
}

TEST(CMake, AnUnknownEarlyReturnLeavesTheResultUnknown) {
  const ReadProject project = read(kStart + R"(function(choose out)
  try_compile(works . probe.cu)
  if(works)
    set(${out} 90 PARENT_SCOPE)
    return()
  endif()
  set(${out} 35 PARENT_SCOPE)
endfunction()
choose(CMAKE_CUDA_ARCHITECTURES))" +
                                   kProgram);
  EXPECT_TRUE(holds(project.line(project.reading.commands[0]), "-gencode=? "));
}

TEST(CMake, TakesPackagesToBeInstalled) {
  EXPECT_EQ(read(kStart + R"(find_package(Boost)
if(Boost_FOUND)
  set(CMAKE_CUDA_ARCHITECTURES 70)
else()
  set(CMAKE_CUDA_ARCHITECTURES 72)
endif())" + kProgram)
                .architectures(),
            "70 (72 if CMAKE_DISABLE_FIND_PACKAGE_Boost=ON)");
}

TEST(CMake, HidesAPackageOnlyWhereThatLeadsToOtherCode) {
  const std::string start = "find_package(MPI)\nif(MPI_FOUND)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nelse()\n";
  EXPECT_EQ(architecturesAfter(start + "set(CMAKE_CUDA_ARCHITECTURES 60)\nendif()"),
            "80 (60 if CMAKE_DISABLE_FIND_PACKAGE_MPI=ON)");
  EXPECT_EQ(read(kStart + start + "message(STATUS none)\nendif()" + kProgram).lines("DISABLE"), "");
}

TEST(CMake, GivesTorchItsArchitectureList) {
  EXPECT_EQ(architecturesAfter("set(TORCH_CUDA_ARCH_LIST \"6.0 8.6\")\nfind_package(Torch REQUIRED)"), "60 86");
}

TEST(CMake, KnowsThatFindCudaHasCachedItsFlagsAlready) {
  EXPECT_EQ(read(kOldStart + "set(CUDA_NVCC_FLAGS -arch=sm_20 CACHE STRING \"\")\ncuda_add_library(k main.cu)")
                .architectures(),
            "");
}

TEST(CMake, KnowsTheToolkitWhereCudaOnlyMayBeEnabled) {
  EXPECT_EQ(read("project(p CXX)\ntry_compile(works . probe.c)\nif(works)\nenable_language(CUDA)\nendif()\n"
                 "if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER 12)\nset(CMAKE_CUDA_ARCHITECTURES 70)\nendif()" +
                 kProgram)
                .architectures(),
            "70");
}

TEST(CMake, TakesAFileWithoutAProjectToLackSomeFlags) { EXPECT_TRUE(holds(read(kProgram).lines(" -c "), "nvcc ? -c")); }

TEST(CMake, ExploresAProjectWhoseTopFileNeverMentionsCuda) {
  EXPECT_EQ(read("project(p CXX)\nif(FAST)\nadd_subdirectory(fast)\nendif()",
                 {{"fast/CMakeLists.txt",
                   "set(CMAKE_CUDA_ARCHITECTURES 60)\nenable_language(CUDA)\nadd_library(k ../main.cu)"}})
                .architectures(),
            "(60 if FAST=ON)");
}

TEST(CMake, KnowsWhichLibrariesTheToolkitHas) {
  const std::string code = kOldStart + R"(find_package(CUDAToolkit)
cuda_add_executable(app main.cu)
if(TARGET CUDA::nvToolsExt)
  target_link_libraries(app guarded)
endif()
target_link_libraries(app ${CUDA_nvToolsExt_LIBRARY} ${CUDA_cublas_device_LIBRARY} CUDA::cuda_driver))";
  EXPECT_TRUE(holds(read(code).lines("c++"), "-lrt -lnvToolsExt -lcuda\n"));
  EXPECT_TRUE(holds(read(code, {}, {12, 0}).lines("c++"), "-lguarded /usr/local/cuda/lib64/libnvToolsExt.so -lcuda\n"));
}

TEST(CMake, GivesFindCudaTheFlagsAsTheyStandAtTheCall) {
  const ReadProject project = read(kOldStart + R"(set(CUDA_NVCC_FLAGS "-O2 -gencode arch=compute_52,code=sm_52")
cuda_select_nvcc_arch_flags(more "6.1+PTX;Volta")
set(CUDA_SEPARABLE_COMPILATION ON)
CUDA_ADD_LIBRARY(k main.cu OPTIONS ${more})
list(APPEND CUDA_NVCC_FLAGS -arch=sm_30)
target_include_directories(k PRIVATE later))");
  EXPECT_EQ(project.architectures(), "52 61 70");
  EXPECT_EQ(project.placeOf("61"), "CMakeLists.txt:6.1");
  EXPECT_EQ(project.placeOf("70"), "CMakeLists.txt:Volta");
  EXPECT_TRUE(holds(project.lines(" -dc "), "-Ilater main.cu -o build/CMakeFiles/k.dir/k_generated_main.cu.o"));
  EXPECT_TRUE(holds(project.lines("ar qc"), "k_generated_main.cu.o build/CMakeFiles/k.dir/k_intermediate_link.o"));
}

TEST(CMake, SaysWhenThePolicyTakesFindCudaAway) {
  const std::string code = "cmake_minimum_required(VERSION 3.18...3.28)\nset(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})\n";
  const auto isRemoved = [](const ReadProject &project) {
    return project.reading.cmake.at(0)->findCudaCalls.at(0).moduleRemoved;
  };
  EXPECT_TRUE(isRemoved(read(code + "find_package(CUDA)")));
  EXPECT_FALSE(isRemoved(read(code + "cmake_policy(SET CMP0146 OLD)\nfind_package(CUDA)")));
  EXPECT_FALSE(isRemoved(read(code + "find_package(CUDA)", {{"FindCUDA.cmake", "message(FATAL_ERROR unread)"}})));
}

TEST(CMake, ReadsCustomCommandsAndGlobs) {
  const ReadProject project = read(kStart + R"(file(GLOB_RECURSE kernels src/*.cu)
add_custom_command(OUTPUT k.o COMMAND ${CMAKE_CUDA_COMPILER} -arch=sm_53 -c ${kernels} -o k.o DEPENDS ${kernels})
add_executable(app k.o))",
                                   {{"src/deep/k.cu", ""}});
  EXPECT_EQ(project.lines(),
            "/usr/local/cuda/bin/nvcc -arch=sm_53 -c src/deep/k.cu -o k.o\nc++ build/k.o -o build/app\n");
}

TEST(CMake, ReadsPresets) {
  const ReadProject project = read(kStart + kProgram, {{"CMakePresets.json", R"({"version": 3, "configurePresets": [
{"name": "base", "hidden": true, "cacheVariables": {"CMAKE_CUDA_ARCHITECTURES": {"type": "STRING", "value": "61;86"}}},
{"name": "lab", "inherits": "base"},
{"name": "windows", "cacheVariables": {"CMAKE_CUDA_ARCHITECTURES": "35"},
 "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}}]})"}});
  EXPECT_EQ(project.architectures(), "(61 if preset=lab) (86 if preset=lab)");
  EXPECT_EQ(project.placeOf("61"), "CMakePresets.json:61");
}

TEST(CMake, ReadsAFolderThatNothingAddsButNotADeadOne) {
  const auto folder = [](const std::string &gpu) {
    return "set(CMAKE_CUDA_ARCHITECTURES " + gpu + ")\nadd_library(k ../main.cu)";
  };
  EXPECT_EQ(read(kStart + "if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)\nadd_subdirectory(dead)\nendif()",
                 {{"dead/CMakeLists.txt", folder("35")}, {"loose/CMakeLists.txt", folder("60")}})
                .architectures(),
            "60");
}

TEST(CMake, DoesNotTakeAnUnsetFolderForItsOwn) {
  EXPECT_EQ(read(kStart + "add_subdirectory(\"${LIBRARY_DIR}\" library)" + kProgram).gaps(), "");
}

TEST(CMake, ReadsCrLfAndAByteOrderMark) {
  const ReadProject project = read("\xEF\xBB\xBFproject(p CUDA)\r\n# caf\xE9\r\nset(CMAKE_CUDA_FLAGS \"-O2 "
                                   "\\\r\n-arch=sm_50\")\r\nadd_executable(app main.cu)");
  EXPECT_EQ(project.placeOf("50"), "CMakeLists.txt:50");
  EXPECT_EQ(project.gaps(), "");
}

TEST(CMake, KeepsWhatStandsBeforeASyntaxError) {
  const ReadProject project = read(kStart + "set(CMAKE_CUDA_ARCHITECTURES 60)\nif(1)" + kProgram + "set(broken \"");
  EXPECT_EQ(project.architectures(), "60");
  EXPECT_TRUE(holds(project.gaps(), "never closed"));
}

TEST(CMake, StopsRunawayCodeAndSaysSo) {
  const std::pair<const char *, const char *> cases[] = {
      {"function(f)\nf()\nendfunction()\nf()", "nested more than 200 deep"},
      {"include(${CMAKE_CURRENT_LIST_FILE})", "nested more than 200 deep"},
      {"add_subdirectory(. again)", "nested more than 200 deep"},
      {"while(1)\nendwhile()", "cut short after 10000 rounds"},
      {"set(x x)\nforeach(i RANGE 40)\nset(x ${x}${x})\nendforeach()", "grows past"}};
  for (const auto &[code, reason] : cases)
    EXPECT_TRUE(holds(read(code).gaps(), reason)) << code;
}

} // namespace
} // namespace culift
