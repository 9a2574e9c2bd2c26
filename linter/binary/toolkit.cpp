#include "binary/toolkit.h"

#include "binary/binary_file.h"
#include "binary/elf_file.h"
#include "binary/release_text.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

namespace fs = llvm::sys::fs;

/// Where the parts lie from nvcc's folder: in NVIDIA's installer and pip's packages, in conda's, and in Debian's.
constexpr std::array kProgramFolders = {"../nvvm/bin", ".", "../../../bin"};
constexpr std::array kTargetFolders = {"../targets/x86_64-linux", "../targets/sbsa-linux", "../targets/aarch64-linux",
                                       "..", "../../.."};
constexpr std::array kLibraryFolders = {"lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib"};

std::string startOf(Path file, uint64_t size) {
  const std::optional<Bytes> bytes = llvm::expectedToOptional(Bytes::open(file));
  return bytes ? llvm::expectedToOptional(bytes->slice(0, size).read()).value_or("") : "";
}

std::optional<Version> findMarkIn(const Bytes &bytes) {
  constexpr uint64_t kChunk = uint64_t{256} << 10;
  constexpr uint64_t kOverlap = 64;
  for (uint64_t offset = 0; offset < bytes.size(); offset += kChunk) {
    const std::optional<std::string> chunk = llvm::expectedToOptional(bytes.slice(offset, kChunk + kOverlap).read());
    if (!chunk)
      break;
    if (const std::optional<Version> release = findReleaseMark(*chunk))
      return release;
  }
  return std::nullopt;
}

/// The device runtime is dated by its own device code.
std::optional<ToolkitPart> deviceRuntimeIn(Path folder) {
  const Path file = folder / "libcudadevrt.a";
  if (!fs::is_regular_file(file.str()))
    return std::nullopt;
  for (const ObjectFacts &object : readBinaryFile(file).objects)
    if (const std::vector<Version> releases = object.releases(); !releases.empty())
      return ToolkitPart{"libcudadevrt", file, releases.back()};
  return std::nullopt;
}

/// The shared runtime's real name has the release, as in libcudart.so.12.9.79. Its SONAME has only the major version.
std::optional<ToolkitPart> sharedRuntime(Path file) {
  llvm::StringRef name = resolvedPath(file).name();
  if (!fs::is_regular_file(file.str()) || !name.consume_front("libcudart.so.") || name.count('.') < 2)
    return std::nullopt;
  const std::optional<Version> release = Version::parse(name);
  return release ? std::optional(ToolkitPart{"libcudart", file, *release}) : std::nullopt;
}

std::optional<ToolkitPart> programNear(Path folder, const char *name) {
  for (const char *relative : kProgramFolders)
    if (const Path file = folder / relative / name; fs::is_regular_file(file.str())) {
      const std::optional<Version> release = releaseOfProgram(file);
      return release ? std::optional(ToolkitPart{name, file, *release}) : std::nullopt;
    }
  return std::nullopt;
}

void addHeadersAndLibraries(Path folder, std::vector<ToolkitPart> &parts) {
  const bool isDebian = folder.parent().name() == "nvidia-cuda-toolkit";
  for (const std::string_view target : kTargetFolders) {
    const std::optional<ToolkitPart> headers = headersIn(folder / target / "include");
    if (!headers || (target == kTargetFolders.back() && !isDebian))
      continue;
    parts.push_back(*headers);
    for (const char *libraries : kLibraryFolders) {
      const Path libraryFolder = folder / target / libraries;
      const size_t before = parts.size();
      for (const auto &part : {sharedRuntime(libraryFolder / "libcudart.so"), deviceRuntimeIn(libraryFolder)})
        if (part)
          parts.push_back(*part);
      if (parts.size() > before)
        break;
    }
    return;
  }
}

} // namespace

Path resolvedPath(Path path) {
  llvm::SmallString<256> real;
  return fs::real_path(path.str(), real) ? path : Path(real.str());
}

std::optional<Version> releaseOfProgram(Path program) {
  const std::optional<Bytes> bytes = llvm::expectedToOptional(Bytes::open(program));
  if (!bytes)
    return std::nullopt;
  ElfFile file;
  llvm::consumeError(readElf(*bytes, file, ElfParts::Sections));
  const ElfFile::Section *constants = file.section(".rodata");
  constexpr uint64_t kLargestScript = 65536;
  return findMarkIn(constants ? constants->contents : bytes->slice(0, kLargestScript));
}

Path realCompiler(Path nvcc) {
  nvcc = resolvedPath(nvcc);
  const std::string script = startOf(nvcc, 512);
  if (!script.starts_with("#!"))
    return nvcc;
  const llvm::StringRef program = llvm::getToken(llvm::StringRef(script).split("\nexec ").second).first.trim("\"'");
  const bool isWrapper = program.starts_with("/") && program.ends_with("/nvcc") && fs::exists(program);
  return isWrapper ? resolvedPath(Path(program)) : nvcc;
}

std::optional<ToolkitPart> headersIn(Path folder) {
  const Path file = folder / "cuda_runtime_api.h";
  const std::string text = startOf(file, 65536);
  int value = 0;
  if (llvm::StringRef(text).split("#define CUDART_VERSION").second.ltrim().consumeInteger(10, value))
    return std::nullopt;
  return ToolkitPart{"headers", file, {value / 1000, value % 1000 / 10}};
}

std::optional<ToolkitPart> runtimeAt(Path path) {
  const bool isFolder = fs::is_directory(path.str());
  if (std::optional<ToolkitPart> shared = sharedRuntime(isFolder ? path / "libcudart.so" : path))
    return shared;
  // The static runtime carries no release, but is always installed with the device runtime.
  return deviceRuntimeIn(isFolder ? path : path.parent());
}

std::vector<ToolkitPart> partsOfToolkit(Path nvcc) {
  nvcc = realCompiler(nvcc);
  const std::optional<Version> release = releaseOfProgram(nvcc);
  if (!release)
    return {};
  std::vector<ToolkitPart> parts{{"nvcc", nvcc, *release}};
  for (const char *name : {"cudafe++", "cicc", "ptxas", "fatbinary", "nvlink"})
    if (const std::optional<ToolkitPart> part = programNear(nvcc.parent(), name))
      parts.push_back(*part);
  addHeadersAndLibraries(nvcc.parent(), parts);
  return parts;
}

} // namespace culift
