#include "binary/cmake_cache.h"

#include "binary/toolkit.h"
#include "knowledge/table.h"

#include <set>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

using llvm::StringRef;

constexpr std::string_view kCacheName = "CMakeCache.txt";

/// By name, each "NAME:TYPE=value" line.
std::map<std::string, CMakeCache::Entry, std::less<>> readCacheEntries(const Files &files, Path file) {
  std::map<std::string, CMakeCache::Entry, std::less<>> entries;
  const StringRef text = files.text(file);
  for (const StringRef line : llvm::split(text, '\n')) {
    const auto [key, rest] = line.split('=');
    const StringRef value = rest.trim();
    if (value.empty() || line.starts_with("//") || line.starts_with("#"))
      continue;
    const std::string name = key.split(':').first.str();
    const size_t offset = value.data() - text.data();
    entries[name] = {name, value.str(), Span::between(file, offset, offset + value.size())};
  }
  return entries;
}

/// CMake identifies a compiler once, and goes on with what it found even if that path is upgraded in place.
std::optional<Version> releaseWhenConfigured(const Files &files, Path buildFolder) {
  std::optional<Version> release;
  std::optional<int64_t> newest;
  for (const Path folder : files.list(buildFolder / "CMakeFiles")) {
    const Path file = folder / "CMakeCUDACompiler.cmake";
    if (const std::optional<int64_t> modified = files.modified(file); modified > newest) {
      const StringRef text = files.text(file);
      const bool isNvcc = !text.contains(R"(CMAKE_CUDA_COMPILER_ID "Clang")");
      release = Version::parse(
          text.split(isNvcc ? "CMAKE_CUDA_COMPILER_VERSION \"" : "CMAKE_CUDA_COMPILER_TOOLKIT_VERSION \"")
              .second.split('"')
              .first);
      newest = modified;
    }
  }
  return release;
}

std::optional<Version> releaseOnDisk(std::string_view kind, Path path) {
  if (kind == "compiler")
    return releaseOfProgram(realCompiler(path));
  const std::optional<ToolkitPart> part = kind == "headers" ? headersIn(path) : runtimeAt(path);
  return part ? std::optional(part->release) : std::nullopt;
}

/// Whether a shell script beside the sources deletes the folder or configures it afresh, so that nothing is kept.
bool isRenewedByScript(const Files &files, const CMakeCache &cache) {
  const Path buildFolder = cache.file.parent();
  for (const Path script : files.list(cache.sourceFolder)) {
    if (script.extension() != ".sh" || !StringRef(files.text(script)).contains("cmake"))
      continue;
    for (const StringRef line : llvm::split(files.text(script), '\n')) {
      llvm::SmallVector<StringRef> words;
      llvm::SplitString(line.split('#').first, words, " \t\r\"';&");
      const bool namesFolder = llvm::any_of(words, [&](StringRef word) {
        word.consume_front("-B");
        word.consume_back("*");
        const Path path = cache.sourceFolder / word;
        return path == cache.file || (path == buildFolder && path != cache.sourceFolder);
      });
      if (namesFolder && (llvm::is_contained(words, "--fresh") || words.front() == "rm"))
        return true;
    }
  }
  return false;
}

CMakeCache readCache(const Settings &settings, const Files &files, Path file) {
  auto entries = readCacheEntries(files, file);
  CMakeCache cache{file, file.parent() / entries["CMAKE_HOME_DIRECTORY"].value};
  for (const Row &row : readTable("cmake-cache-entries")) {
    const auto found = entries.find(row["name"]);
    if (found == entries.end() || !found->second.value.starts_with('/'))
      continue;
    std::optional<Version> release;
    if (row["name"] == "CMAKE_CUDA_COMPILER")
      release = releaseWhenConfigured(files, file.parent());
    if (!release)
      release = releaseOnDisk(row["kind"], Path(found->second.value));
    if (!release && row["name"] == "CUDA_NVCC_EXECUTABLE")
      release = Version::parse(entries["CUDA_VERSION"].value);
    if (release)
      cache.toolkitEntries.emplace_back(found->second).release = *release;
  }
  const std::string &madeIn = entries["CMAKE_CACHEFILE_DIR"].value;
  const bool wasMoved = !madeIn.empty() && !llvm::sys::fs::equivalent(madeIn, file.parent().str());
  const bool anotherIsChosen = !settings.buildDirectory.empty() && !file.isWithin(settings.buildDirectory);
  cache.isInUse = !wasMoved && !anotherIsChosen && !cache.toolkitEntries.empty() && !isRenewedByScript(files, cache);
  return cache;
}

} // namespace

std::vector<CMakeCache> readCMakeCaches(const Settings &settings, const Files &files, const Inventory &inventory) {
  std::set<Path> paths;
  for (const Path file : llvm::concat<const Path>(inventory.files, inventory.ignored))
    if (file.name() == kCacheName)
      paths.insert(file);
  if (!settings.buildDirectory.empty() && files.isFile(settings.buildDirectory / kCacheName))
    paths.insert(settings.buildDirectory / kCacheName);
  std::vector<CMakeCache> caches;
  for (const Path file : paths)
    if (CMakeCache cache = readCache(settings, files, file); !cache.toolkitEntries.empty())
      caches.push_back(std::move(cache));
  return caches;
}

} // namespace culift
