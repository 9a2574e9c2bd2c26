#include "machine/toolkits.h"

#include "binary/release_text.h"
#include "binary/toolkit.h"
#include "knowledge/releases.h"
#include "knowledge/table.h"
#include "machine/process.h"
#include "model/files.h"

#include <set>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>

namespace culift {
namespace {

/// The paths under `start` that match a pattern with * in its parts.
std::vector<Path> expand(const Files &files, Path start, llvm::StringRef pattern) {
  std::vector<Path> paths{start};
  for (const llvm::StringRef part : llvm::split(pattern, '/')) {
    const llvm::GlobPattern glob = llvm::cantFail(llvm::GlobPattern::create(part));
    std::vector<Path> next;
    for (const Path folder : paths) {
      if (!part.contains('*'))
        next.push_back(folder / part);
      else
        std::ranges::copy_if(files.list(folder), std::back_inserter(next),
                             [&](Path entry) { return glob.match(entry.name()); });
    }
    paths = std::move(next);
  }
  return paths;
}

std::vector<Path> candidateCompilers(Path sysroot) {
  const Files files;
  std::vector<Path> candidates;
  for (const Row &row : readTable("toolkit-places")) {
    const std::string variable(row["variable"]);
    for (const Path start : variable.empty() ? std::vector{sysroot} : foldersIn(environmentValue(variable.c_str())))
      llvm::append_range(candidates, expand(files, start, row["nvcc"]));
  }
  // conda lists the environments that it made, wherever they are.
  for (const Path home : foldersIn(environmentValue("HOME")))
    for (const llvm::StringRef line : llvm::split(files.text(home / ".conda/environments.txt"), '\n'))
      if (line.starts_with("/"))
        candidates.push_back(Path(line.trim()) / "bin/nvcc");
  return candidates;
}

std::optional<Version> askRelease(Path nvcc) {
  const std::optional<ProcessResult> answer = llvm::expectedToOptional(runProcess({{nvcc.str(), "--version"}}));
  return answer ? findReleaseMark(answer->output) : std::nullopt;
}

std::string installerOf(Path root) {
  const llvm::StringRef text = root.str();
  if (text.contains("/culift/downloads/"))
    return "culift";
  if (text.contains("/site-packages/") || text.contains("/dist-packages/"))
    return "pip";
  if (llvm::sys::fs::is_directory((root / "conda-meta").str()))
    return "conda";
  return root.name() == "usr" ? "distribution" : "NVIDIA";
}

} // namespace

std::optional<Toolkit> toolkitAt(Path nvccOrRoot) {
  const Path nvcc = realCompiler(llvm::sys::fs::is_directory(nvccOrRoot.str()) ? nvccOrRoot / "bin/nvcc" : nvccOrRoot);
  if (!llvm::sys::fs::is_regular_file(nvcc.str()))
    return std::nullopt;
  std::optional<Version> release = releaseOfProgram(nvcc);
  if (!release)
    release = askRelease(nvcc);
  if (!release)
    return std::nullopt;
  Path root = nvcc / "../..";
  // Debian and Ubuntu spread the toolkit over /usr, and keep only the compiler here.
  if (root.name() == "nvidia-cuda-toolkit" && root.parent().name() == "lib")
    root = root / "../..";
  return Toolkit{*release, nvcc, root, installerOf(root)};
}

std::vector<Toolkit> findToolkits(Path sysroot) {
  std::vector<Toolkit> toolkits;
  std::set<Path> seen;
  for (const Path candidate : candidateCompilers(sysroot))
    if (llvm::sys::fs::is_regular_file(candidate.str()) && seen.insert(realCompiler(candidate)).second)
      if (std::optional<Toolkit> toolkit = toolkitAt(candidate))
        toolkits.push_back(std::move(*toolkit));
  return toolkits;
}

std::optional<Version> releaseOfRuntimeIn(Path folder) {
  for (const Path file : Files().list(folder)) {
    if (!file.name().starts_with("libcudart.so"))
      continue;
    // pip's library has only the major version in its name.
    for (const std::optional<ToolkitPart> &part : {runtimeAt(file), headersIn(folder / "../include")})
      if (part)
        return part->release;
  }
  return std::nullopt;
}

std::vector<Toolkit> findBareRuntimes(Path sysroot) {
  std::vector<Toolkit> runtimes;
  std::set<Path> seen;
  for (const Path candidate : candidateCompilers(sysroot)) {
    const Path root = resolvedPath(candidate / "../..");
    if (candidate.parent().name() != "bin" || llvm::sys::fs::exists(candidate.str()) || !seen.insert(root).second)
      continue;
    for (const char *name : {"lib64", "lib"})
      if (const Path folder = resolvedPath(root / name); folder.parent() == root)
        if (const std::optional<Version> release = releaseOfRuntimeIn(folder)) {
          runtimes.push_back({*release, {}, root, installerOf(root)});
          break;
        }
  }
  return runtimes;
}

std::optional<Toolkit> findToolkit(Version release) {
  const std::vector<Toolkit> toolkits = findToolkits();
  const auto found =
      std::ranges::find(toolkits, release, [](const Toolkit &each) { return asKnownRelease(each.release); });
  return found == toolkits.end() ? std::nullopt : std::optional(*found);
}

} // namespace culift
