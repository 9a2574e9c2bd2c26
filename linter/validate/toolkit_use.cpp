#include "validate/toolkit_use.h"

#include "knowledge/releases.h"
#include "model/error.h"
#include "text/shell_quoting.h"
#include "validate/workspace.h"

#include <fmt/ranges.h>
#include <llvm/Support/FileSystem.h>
#include <unistd.h>

namespace culift {
namespace {

void prepend(Environment &environment, const char *name, Path folder) {
  const std::string rest = environment.contains(name) ? environment[name] : environmentValue(name);
  environment[name] = rest.empty() ? folder.str() : folder.str() + ":" + rest;
}

} // namespace

llvm::Expected<Toolkit> namedToolkit(std::string_view nvcc) {
  const Path inPath = nvcc.find('/') == std::string_view::npos ? findProgram(nvcc) : Path();
  const Path path = inPath.empty() ? Path(nvcc) : inPath;
  if (!llvm::sys::fs::exists(path.str()))
    return failure("there is no nvcc at {}", nvcc);
  if (std::optional<Toolkit> toolkit = toolkitAt(path))
    return *toolkit;
  return failure("{} is not an nvcc, or does not answer --version", nvcc);
}

llvm::Expected<Toolkit> chooseToolkit(std::string_view nvcc, Version release) {
  if (!nvcc.empty()) {
    llvm::Expected<Toolkit> toolkit = namedToolkit(nvcc);
    if (toolkit && asKnownRelease(toolkit->release) != release)
      return failure("{0} is nvcc {1}, but the target is {2}; name the nvcc of {2}, or pass --to {1}", nvcc,
                     toolkit->release.str(), release.str());
    return toolkit;
  }
  std::set<std::string> others;
  for (const Toolkit &toolkit : findToolkits()) {
    if (asKnownRelease(toolkit.release) == release)
      return toolkit;
    others.insert(toolkit.release.str());
  }
  return failure("found no nvcc {}{}; install it, name it with --nvcc, or let culift fetch it with --fetch-toolkit",
                 release.str(),
                 others.empty() ? "" : fmt::format(" (only {}, which --to can choose)", fmt::join(others, ", ")));
}

Path libraryFolderOf(const Toolkit &toolkit) {
  if (toolkit.installer == "distribution")
    return {};
  // "lib" comes last: in a conda environment it also holds libraries that would shadow the system's.
  for (const std::string_view folder : {"lib64", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib", "lib"})
    if (llvm::sys::fs::exists((toolkit.root / folder / "libcudart_static.a").str()))
      return toolkit.root / folder;
  return {};
}

llvm::Expected<Environment> environmentFor(const Toolkit &toolkit, const ProjectCopy &copy) {
  Environment environment;
  for (char **entry = environ; *entry != nullptr; ++entry) {
    const auto [name, value] = llvm::StringRef(*entry).split('=');
    if (std::string moved = copy.inward(value); moved != value)
      environment[name.str()] = std::move(moved);
  }

  if (const Path home = environmentValue("HOME").empty() ? Path() : copy.makeHome(Path(environmentValue("HOME")));
      !home.empty())
    environment["HOME"] = home.str();
  // The fence closes the usual one if the project lies in it.
  const Path temporary = copy.root().parent().parent() / "tmp";
  std::ignore = llvm::sys::fs::create_directories(temporary.str());
  environment["TMPDIR"] = temporary.str();
  Path programs = toolkit.nvcc.parent();
  if (toolkit.nvcc.name() != "nvcc") {
    programs = copy.root().parent().parent() / fmt::format("nvcc-{}", toolkit.release.str());
    const Path wrapper = programs / "nvcc";
    if (llvm::Error error =
            writeScratchFile(wrapper, fmt::format("#!/bin/sh\nexec {} \"$@\"\n", shellQuoted(toolkit.nvcc.str()))))
      return error;
    if (const std::error_code error = llvm::sys::fs::setPermissions(wrapper.str(), llvm::sys::fs::owner_all))
      return failure("cannot write {}: {}", wrapper.str(), error.message());
  }
  prepend(environment, "PATH", programs);
  if (const Path libraries = libraryFolderOf(toolkit); !libraries.empty())
    prepend(environment, "LD_LIBRARY_PATH", libraries);
  for (const char *name : {"CUDA_HOME", "CUDA_PATH", "CUDA_BIN_PATH", "CUDAToolkit_ROOT"})
    environment[name] = toolkit.root.str();
  for (const char *name : {"CUDA_ROOT", "CUDA_DIR", "CUDA_INSTALL_PATH"})
    if (!environmentValue(name).empty())
      environment[name] = toolkit.root.str();
  environment["CUDACXX"] = (programs / "nvcc").str();
  if (!environmentValue("NVCC").empty())
    environment["NVCC"] = environment["CUDACXX"];
  // Else `git status` in the copy of a linked worktree would write to the original's index.
  environment["GIT_OPTIONAL_LOCKS"] = "0";
  return environment;
}

} // namespace culift
