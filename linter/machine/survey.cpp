#include "machine/survey.h"

#include "binary/toolkit.h"
#include "machine/process.h"

#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

using Means = ToolkitSelection::Means;

std::optional<Version> releaseAt(Path path) {
  if (path.empty())
    return std::nullopt;
  if (const std::optional<Toolkit> toolkit = toolkitAt(path))
    return toolkit->release;
  const std::optional<Version> runtime = releaseOfRuntimeIn(path / "lib64");
  return runtime ? runtime : releaseOfRuntimeIn(path / "lib");
}

ToolkitSelection firstRuntimeIn(const std::vector<Path> &folders) {
  for (const Path folder : folders)
    if (const std::optional<Version> release = releaseOfRuntimeIn(folder))
      return {Means::LibraryPath, "LD_LIBRARY_PATH", folder, release};
  return {Means::LibraryPath, "LD_LIBRARY_PATH"};
}

Path stubFolderIn(const std::vector<Path> &folders) {
  for (const Path folder : folders)
    if (llvm::sys::fs::exists((folder / "libcuda.so.1").str()))
      return resolvedPath(folder / "libcuda.so.1").parent().name() == "stubs" ? folder : Path();
  return {};
}

std::vector<ToolkitSelection> findSelections(Path sysroot, const std::vector<Path> &libraryPath) {
  const Path nvcc = findProgram("nvcc");
  std::vector<ToolkitSelection> selections{{Means::SearchPath, "PATH", nvcc, releaseAt(nvcc)}};
  for (const std::string name : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDACXX"}) {
    const std::string value = environmentValue(name.c_str());
    const Path path = value.empty() ? Path() : value == "nvcc" ? nvcc : Path(value);
    if (!path.empty() || name == "CUDA_HOME")
      selections.push_back({Means::Variable, name, path, releaseAt(path)});
  }
  const Path link = sysroot / "usr/local/cuda";
  llvm::sys::fs::file_status status;
  const Path target = llvm::sys::fs::status(link.str(), status, /*follow=*/false) ? Path() : resolvedPath(link);
  selections.push_back({Means::Link, link.str(), target, releaseAt(target)});
  selections.push_back(firstRuntimeIn(libraryPath));
  return selections;
}

} // namespace

MachineSurvey surveyMachine(Path sysroot) {
  MachineSurvey survey;
  for (const Toolkit &toolkit : findToolkits(sysroot)) {
    std::vector<ToolkitPart> parts = partsOfToolkit(toolkit.nvcc);
    std::erase_if(parts, [&](const ToolkitPart &part) { return part.release == toolkit.release; });
    survey.toolkits.push_back({toolkit, parts});
  }
  for (const Toolkit &runtime : findBareRuntimes(sysroot))
    survey.toolkits.push_back({runtime});
  const std::vector<Path> libraryPath = foldersIn(environmentValue("LD_LIBRARY_PATH"));
  survey.selections = findSelections(sysroot, libraryPath);
  survey.stubFolder = stubFolderIn(libraryPath);
  survey.hostCompilers = findHostCompilers();
  survey.driver = queryGpus();
  return survey;
}

} // namespace culift
