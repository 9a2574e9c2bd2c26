#include "builds/systems.h"

#include "builds/autoconf/read_autoconf.h"
#include "builds/cmake/read_cmake.h"
#include "builds/cmake/text_syntax.h"
#include "builds/database/compile_commands.h"
#include "builds/docker/read_docker.h"
#include "builds/edit/build_editor.h"
#include "builds/make/read_make.h"
#include "builds/meson/read_meson.h"
#include "builds/msbuild/read_visual_studio.h"
#include "builds/python/read_setup_py.h"
#include "builds/shell/read_scripts.h"
#include "builds/target_machine.h"
#include "model/file_kinds.h"

#include "builds/conda/read_conda.h"
#include "builds/packages/read_packages.h"
#include "builds/python/kernel_strings.h"
#include "builds/unread/read_literal_flags.h"
#include "builds/workflows/read_workflows.h"
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

bool fits(std::span<const std::string_view> patterns, Path file) {
  const std::string name = llvm::StringRef(file.name()).lower();
  return !isSourceFile(file) &&
         llvm::any_of(patterns, [&](std::string_view pattern) { return matchesWildcard(pattern, name); });
}

} // namespace

std::span<const BuildSystem> buildSystems() {
  // clang-format off
  static const std::vector<BuildSystem> systems = {
      {"make", {"Makefile", "makefile", "GNUmakefile"}, {"makefile*", "*.mk", "*.mak", "*.make", "*.am"},
       {"make", "make[._-]*", "gnumakefile*"}, readMake, makeSyntax, makeEditor},
      {"shell", {}, {"*.sh", "*.bash"}, {"*.sbatch", "*.slurm", "*.pbs"}, readScripts, shellSyntax, plainEditor},
      {"cmake", {"CMakeLists.txt"}, {"*.cmake"}, {"*.cmake.in", "cmake*presets.json"},
       readCMake, cmake::syntaxOf, cmakeEditor},
      {"setuptools", {"setup.py"}, {}, {"*.py"}, readSetupPy, pythonSyntax, extensionEditor},
      {"kernel strings", {}, {}, {"*.pyx", "*.pxd", "*.pxi"}, readKernelStrings, nullptr, plainEditor},
      {"docker", {}, {}, {"*dockerfile*", "*containerfile*"}, readDocker, shellSyntax, plainEditor},
      {"workflows", {}, {}, {"*.yml", "*.yaml"}, readWorkflows, nullptr, plainEditor},
      {"conda", {}, {}, {"meta.yaml"}, readConda, nullptr, plainEditor},
      {"packages", {}, {}, {"*requirements*.txt", "*requirements*.in", "constraints*.txt", "pyproject.toml",
                            "pixi.toml"}, readPackages, shellSyntax, plainEditor},
      {"meson", {"meson.build"}, {}, {"meson_options.txt", "meson.options"}, readMeson, mesonSyntax, mesonEditor},
      {"autoconf", {"configure.ac"}, {"*.ac"}, {"configure", "configure.in", "*.m4"},
       readAutoconf, shellSyntax, plainEditor},
      {"msbuild", {}, {"*.vcxproj", "*.props"}, {"*.targets"}, readVisualStudio, projectFileSyntax, visualStudioEditor},
      {"unread", {}, {}, {"build", "*.bazel", "*.bzl", ".bazelrc", "sconstruct", "sconscript", "xmake.lua", "premake*.lua",
        "*.pro", "*.pri", "build.rs", "mex*.xml", "nvcc*.xml", "*compile*.m", "*build*.m", "*mex*.m", "makevars*",
        "justfile", "wscript", "*.gyp", "jamfile", "jamroot", "build.gradle", "rakefile"}, readLiteralFlags, nullptr, plainEditor},
      {"database", {}, {}, {"compile_commands.json"}, readCompileCommands, nullptr, plainEditor},
  };
  // clang-format on
  return systems;
}

const BuildSystem &buildSystem(std::string_view name) {
  return *std::ranges::find(buildSystems(), name, &BuildSystem::name);
}

const BuildSystem *systemOf(Path file) {
  static std::unordered_map<Path, const BuildSystem *> known;
  const auto [entry, isNew] = known.try_emplace(file);
  // An extension tells more than the start of a name: Makefile.cmake is CMake's.
  for (const BuildSystem &system : isNew ? buildSystems() : std::span<const BuildSystem>())
    if (llvm::is_contained(system.topFiles, file.name()) || fits(system.parts, file) || fits(system.consulted, file))
      entry->second = &system;
  return entry->second;
}

bool isTopBuildFile(Path file) {
  return llvm::any_of(buildSystems(),
                      [&](const BuildSystem &each) { return llvm::is_contained(each.topFiles, file.name()); });
}

bool isBuildFile(Path file) {
  return !isSourceFile(file) && systemOf(file) &&
         (isTopBuildFile(file) ||
          llvm::any_of(buildSystems(), [&](const BuildSystem &each) { return fits(each.parts, file); }));
}

bool startsBuild(Path folder) {
  return llvm::any_of(buildSystems(), [&](const BuildSystem &system) {
    return llvm::any_of(system.topFiles,
                        [&](std::string_view name) { return llvm::sys::fs::exists((folder / name).str()); });
  });
}

} // namespace culift
