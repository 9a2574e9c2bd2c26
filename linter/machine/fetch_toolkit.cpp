#include "machine/fetch_toolkit.h"

#include "knowledge/table.h"
#include "machine/process.h"
#include "model/error.h"
#include "model/files.h"

#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/file.h>
#include <unistd.h>

// A toolkit is installed under downloads/, and only then linked into toolkits/, where culift looks. So one that a
// kill cut short is never used, and the next run clears it away.

namespace culift {
namespace {

namespace fs = std::filesystem;

/// From this release on, NVIDIA's wheels hold a whole compiler.
constexpr int kFirstOnPyPi = 13;
constexpr int kFirstOnConda = 12;
constexpr std::string_view kContents = "culift-packages";

std::set<std::string> packagesFor(const std::set<std::string> &headers, std::string_view column) {
  static const PatternTable table("toolkit-packages");
  std::set<std::string> packages;
  for (const std::string &header : llvm::concat<const std::string>(std::array<std::string, 1>{"-"}, headers))
    if (const Row *row = table.find(header))
      for (const std::string_view package : row->list(column))
        packages.emplace(package);
  return packages;
}

llvm::Expected<std::vector<std::string>> installCommand(Version release, const std::set<std::string> &packages,
                                                        Path folder) {
  if (release.major >= kFirstOnPyPi) {
    const std::string wanted = fmt::format("cuda-toolkit[{}]=={}.*", fmt::join(packages, ","), release.str());
    if (!findProgram("uv").empty())
      return std::vector<std::string>{"uv", "pip", "install", "--quiet", "--target", folder.str(), wanted};
    if (findProgram("python3").empty())
      return failure("fetching CUDA {} needs pip or uv, and neither is installed", release.str());
    return std::vector<std::string>{
        "python3", "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--target", folder.str(), wanted};
  }
  for (const char *installer : {"micromamba", "mamba", "conda"})
    if (!findProgram(installer).empty()) {
      std::vector<std::string> words = {installer,
                                        "create",
                                        "--yes",
                                        "--quiet",
                                        "--prefix",
                                        folder.str(),
                                        "--override-channels",
                                        "-c",
                                        "conda-forge",
                                        "cuda-version=" + release.str()};
      llvm::append_range(words, packages);
      return words;
    }
  return failure("fetching CUDA {} needs micromamba, mamba or conda, and none is installed", release.str());
}

/// Wheels lack the names that a linker looks for.
void addLinkerNames(Path top) {
  std::error_code ignored;
  fs::create_directory_symlink("lib", (top / "lib64").str(), ignored);
  for (const Path library : Files().list(top / "lib"))
    if (const size_t suffix = library.str().rfind(".so."); suffix != std::string::npos)
      fs::create_symlink(library.name(), library.str().substr(0, suffix) + ".so", ignored);
}

} // namespace

llvm::Expected<Toolkit> fetchToolkit(Version release, const std::set<std::string> &headers, Path cache) {
  if (release.major < kFirstOnConda)
    return failure("there are no packages of nvcc {} to fetch; install it, and put it on PATH", release.str());
  if (cache.empty())
    return failure("--fetch-toolkit puts the toolkit into the cache, so it does not go with --no-cache");
  const Path downloads = cache / "downloads" / release.str(), link = cache / "toolkits" / release.str();
  std::error_code error;
  fs::create_directories(link.parent().str(), error);
  fs::create_directories(downloads.str(), error);
  const int lock = open(downloads.str().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock < 0)
    return failure("cannot write {}: {}", downloads.str(), llvm::errnoAsErrorCode().message());
  const llvm::scope_exit unlock([&] { close(lock); });
  flock(lock, LOCK_EX);

  std::set<std::string> packages = packagesFor(headers, release.major >= kFirstOnPyPi ? "extra" : "conda");
  const Files files;
  std::set<std::string> present;
  for (const llvm::StringRef name : llvm::split(files.text(link / kContents), ' '))
    if (!name.empty())
      present.insert(name.str());
  if (const std::optional<Toolkit> toolkit = toolkitAt(link); toolkit && std::ranges::includes(present, packages))
    return *toolkit;
  packages.merge(present);

  const Path folder = downloads / std::to_string(getpid());
  llvm::Expected<std::vector<std::string>> command = installCommand(release, packages, folder);
  if (!command)
    return command.takeError();
  llvm::errs() << fmt::format("culift: fetching CUDA {} ({}) with {} into {}. These are NVIDIA's packages, under the "
                              "CUDA Toolkit's licence: https://docs.nvidia.com/cuda/eula/\n",
                              release.str(), fmt::join(packages, ", "), command->front(), downloads.str());
  llvm::Expected<ProcessResult> result =
      runProcess({.words = *command, .directory = downloads, .timeLimit = std::chrono::hours(1)});
  if (!result)
    return result.takeError();
  const Path top = release.major >= kFirstOnPyPi ? folder / fmt::format("nvidia/cu{}", release.major) : folder;
  if (!result->succeeded() || !toolkitAt(top)) {
    fs::remove_all(folder.str(), error);
    return failure("{} could not fetch CUDA {}: {}", command->front(), release.str(),
                   llvm::StringRef(result->output).trim().rsplit('\n').second.str());
  }
  if (release.major >= kFirstOnPyPi)
    addLinkerNames(top);
  std::ofstream((top / kContents).str()) << llvm::join(packages, " ");
  fs::create_directory_symlink(top.str(), (folder / "link").str(), error);
  fs::rename((folder / "link").str(), link.str(), error);
  if (error)
    return failure("cannot write {}: {}", link.str(), error.message());
  for (const Path other : Files().list(downloads))
    if (other != folder)
      fs::remove_all(other.str(), error);
  return *toolkitAt(top);
}

llvm::Expected<size_t> removeFetchedToolkits(Path cache) {
  const size_t count = cache.empty() ? 0 : Files().list(cache / "toolkits").size();
  for (const char *name : {"toolkits", "downloads"})
    if (std::error_code error; !cache.empty() && (fs::remove_all((cache / name).str(), error), error))
      return failure("cannot remove {}: {}", (cache / name).str(), error.message());
  return count;
}

} // namespace culift
