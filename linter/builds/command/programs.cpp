#include "builds/command/programs.h"
#include "builds/words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace culift {

namespace {

bool isLauncher(std::string_view name) {
  return isOneOf(name, {"ccache", "sccache", "buildcache", "distcc", "icecc", "env", "time", "nice", "nohup", "stdbuf",
                        "sudo", "exec", "command", "libtool", "bear", "scorep"});
}

/// "gcc" for "x86_64-linux-gnu-gcc-9".
llvm::StringRef toolName(std::string_view word) {
  const llvm::StringRef name = llvm::StringRef(programName(word)).rtrim("0123456789.-\x1a");
  return name.substr(name.rfind('-') + 1).take_until([](char c) { return c == '.'; });
}

bool onlyCompiles(std::span<const TracedText> words) {
  return llvm::any_of(words, [](const TracedText &word) { return word.str() == "-c"; });
}

bool hasNvccOption(std::span<const TracedText> words) {
  return llvm::any_of(words, [](const TracedText &each) {
    const llvm::StringRef word = each.str();
    return word.starts_with("-gencode") || word.starts_with("--generate-code") || word.starts_with("-arch=sm_") ||
           word.starts_with("-arch=compute_") || word.starts_with("--gpu-architecture") ||
           word.starts_with("-Xcompiler") || word.starts_with("-ccbin");
  });
}

/// Clang and nvc++ take a .cu file for CUDA unless told otherwise.
bool compilesCudaItself(std::span<const TracedText> words) {
  llvm::StringRef language;
  for (size_t at = 1; at < words.size(); ++at) {
    llvm::StringRef word = words[at].str();
    if (word.consume_front("-x"))
      language = word.empty() && at + 1 < words.size() ? llvm::StringRef(words[at + 1].str()) : word;
    else if (word.starts_with("--cuda-gpu-arch") || word.starts_with("--offload-arch") || word == "-cuda" ||
             (word.ends_with(".cu") && language.empty()))
      return true;
  }
  return language == "cuda" || language == "hip";
}

/// With these options NVIDIA's HPC compilers, or Clang, run the device linker and add the runtimes by themselves.
bool linksForTheGpuItself(std::span<const TracedText> words) {
  return !onlyCompiles(words) && llvm::any_of(words, [](const TracedText &word) {
    return word.str() == "-mp=gpu" ||
           isOneOf(llvm::StringRef(word.str()).split('=').first,
                   {"-cuda", "-Mcuda", "-acc", "-gpu", "-ta", "-stdpar", "--offload-link", "-fgpu-rdc"});
  });
}

/// MPI's and Cray's drivers run whichever compiler they are set up for.
bool isWrapper(llvm::StringRef tool) { return tool.starts_with("mpi") || tool == "CC"; }

std::optional<Driver> driverNamed(llvm::StringRef tool) {
  return llvm::StringSwitch<std::optional<Driver>>(tool)
      .Cases({"nvcc", "nvcc_wrapper"}, Driver::Nvcc)
      .Cases({"cc", "gcc", "clang", "icc", "icx", "nvc", "pgcc", "xlc", "mpicc", "mpiicc"}, Driver::HostC)
      .Cases({"gfortran", "ifort", "mpif", "mpifort"}, Driver::HostC)
      .Cases({"c++", "g++", "clang++", "icpc", "icpx", "nvc++", "pgc++", "xlc++", "xlC", "CC"}, Driver::HostCxx)
      .Cases({"mpicxx", "mpic++", "mpiCC", "mpiicpc"}, Driver::HostCxx)
      .Case("ar", Driver::Archiver)
      .Case("ld", Driver::Linker)
      .Default(std::nullopt);
}

} // namespace

std::string_view programName(std::string_view word) {
  word.remove_prefix(word.find_last_of("/\\") + 1);
  return word.ends_with(".exe") ? word.substr(0, word.size() - 4) : word;
}

bool isEnvironmentSetting(std::string_view word) {
  const auto *end = llvm::find_if_not(word, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  return end != word.begin() && end != word.end() && *end == '=' && !llvm::isDigit(word[0]);
}

size_t findProgramWord(std::span<const TracedText> words) {
  bool launched = false;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string &word = words[at].str();
    const bool precedesTool = !words[at].isKnown() && word.size() == 1 && at + 1 < words.size() &&
                              !words[at + 1].str().starts_with('-') && toolName(words[at + 1].str()) == "nvcc";
    if (precedesTool || isLauncher(programName(word)))
      launched = true;
    else if (launched && word == "-u") // The user of sudo, or a variable that env unsets.
      ++at;
    else if (!isEnvironmentSetting(word) && !(launched && (word.starts_with('-') || llvm::all_of(word, llvm::isDigit))))
      return at;
  }
  return words.size();
}

std::optional<Driver> driverOf(std::span<const TracedText> words) {
  if (words.empty())
    return std::nullopt;
  const llvm::StringRef tool = toolName(words[0].str());
  if (tool.empty() && !words[0].isKnown()) {
    const bool compilesCuFile =
        onlyCompiles(words) && llvm::any_of(words, [](const TracedText &word) { return word.str().ends_with(".cu"); });
    return compilesCuFile || hasNvccOption(words) ? std::optional(Driver::Nvcc) : std::nullopt;
  }
  const std::optional<Driver> driver = driverNamed(tool);
  if (driver != Driver::HostC && driver != Driver::HostCxx)
    return driver;
  if (isWrapper(tool) && hasNvccOption(words))
    return Driver::Nvcc;
  const bool mayKnowCuda = isWrapper(tool) || isOneOf(tool, {"clang", "clang++", "nvc++", "pgc++"});
  return (mayKnowCuda && compilesCudaItself(words)) || linksForTheGpuItself(words) ? std::nullopt : driver;
}

} // namespace culift
