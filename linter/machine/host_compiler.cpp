#include "machine/host_compiler.h"

#include "machine/gpus.h"
#include "machine/process.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

/// From "gcc (Debian 12.2.0-14) 12.2.0" or "Ubuntu clang version 14.0.0-1".
void readBanner(llvm::StringRef banner, HostCompiler &compiler) {
  const llvm::StringRef line = banner.split('\n').first;
  const bool isClang = line.contains("clang version ");
  const llvm::StringRef version = line.split(isClang ? "clang version " : ") ").second.take_while([](char c) {
    return llvm::isDigit(c) || c == '.';
  });
  if (version.empty() || (!isClang && !banner.contains("Free Software Foundation")))
    return;
  compiler.family = isClang ? "clang" : "gcc";
  compiler.version = version;
}

HostCompiler probe(std::string selectedBy, const std::string &name) {
  HostCompiler compiler{std::move(selectedBy), name};
  compiler.program = name.find('/') == std::string::npos ? findProgram(name) : Path(name);
  if (!compiler.program.empty() && llvm::sys::fs::is_directory(compiler.program.str()))
    compiler.program = compiler.program / "gcc";
  if (compiler.program.empty())
    return compiler;
  if (const std::optional<ProcessResult> answer =
          llvm::expectedToOptional(runProcess({{compiler.program.str(), "--version"}, {}, {{"LC_ALL", "C"}}})))
    readBanner(answer->standardOutput, compiler);
  else
    compiler.program = {};
  return compiler;
}

/// conda's compilers are chosen this way.
std::string compilerInFlags(const std::string &flags) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(flags, words, " =");
  const auto *option = llvm::find_if(words, [](auto word) { return word == "-ccbin" || word == "--compiler-bindir"; });
  return words.end() - option >= 2 ? option[1].str() : "";
}

HostCompiler compilerOfNvcc() {
  for (const char *variable : {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS"})
    if (const std::string name = compilerInFlags(environmentValue(variable)); !name.empty())
      return probe(variable, name);
  const std::string name = environmentValue("NVCC_CCBIN");
  return name.empty() ? probe("PATH", "gcc") : probe("NVCC_CCBIN", name);
}

std::pair<std::string_view, std::string_view> limitsOf(const HostCompiler &compiler, const Release &release) {
  return compiler.family == "clang" ? std::pair(release.oldestClang, release.newestClang)
                                    : std::pair(release.oldestGcc, release.newestGcc);
}

} // namespace

std::string HostCompiler::rangeOf(const Release &release) const {
  const auto [oldest, newest] = limitsOf(*this, release);
  return fmt::format("{} {} to {}", family.empty() ? "gcc" : family, oldest.empty() ? "up" : oldest, newest);
}

int HostCompiler::compareWith(const Release &release) const {
  const auto [oldest, newest] = limitsOf(*this, release);
  return compareDotted(version, oldest) < 0 ? -1 : std::max(compareDotted(version, newest), 0);
}

std::vector<HostCompiler> findHostCompilers() {
  std::vector<HostCompiler> compilers{compilerOfNvcc()};
  if (const std::string name = environmentValue("CUDAHOSTCXX"); !name.empty() && name != compilers.front().name)
    compilers.push_back(probe("CUDAHOSTCXX", name));
  return compilers;
}

Path findAcceptedCompiler(const Release &release) {
  const int oldest = Version::parse(release.oldestGcc).value_or(Version{5}).major;
  for (int major = Version::parse(release.newestGcc).value_or(Version{}).major; major >= oldest; --major)
    if (const Path program = findProgram(fmt::format("g++-{}", major)); !program.empty())
      return program;
  return {};
}

} // namespace culift
