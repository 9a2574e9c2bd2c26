#include "source/preprocess/clang_arguments.h"

#include "knowledge/releases.h"
#include "knowledge/table.h"
#include "knowledge/toolkit_headers.h"
#include "source/preprocess/project_file_system.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

std::string dialectOf(const ParseJob &job) {
  if (job.language == Language::C)
    return "gnu17";
  const llvm::StringRef year = llvm::StringRef(job.standard).take_back(2);
  return llvm::is_contained({"11", "14", "20", "23"}, year) ? "gnu++" + year.str() : "gnu++17";
}

/// The conditions that NV_IF_TARGET takes.
std::vector<std::string> targetConditions(int architecture) {
  std::vector<std::string> conditions{fmt::format("NV_IS_HOST={:d}", architecture == 0),
                                      fmt::format("NV_IS_DEVICE={:d}", architecture != 0)};
  for (const Architecture &each : architectures())
    if (each.suffix.empty())
      llvm::append_values(conditions, fmt::format("NV_PROVIDES_SM_{}={:d}", each.number, architecture >= each.number),
                          fmt::format("NV_IS_EXACTLY_SM_{}={:d}", each.number, architecture == each.number));
  return conditions;
}

} // namespace

std::vector<std::string> clangArgumentsFor(const ParseJob &job, int architecture) {
  const bool isCuda = job.language == Language::Cuda;
  // One fixed platform and no header folder of the machine's, so that findings are the same everywhere.
  std::vector<std::string> words{"clang",
                                 "-cc1",
                                 "-triple=x86_64-unknown-linux-gnu",
                                 "-fsyntax-only",
                                 "-nostdsysteminc",
                                 "-nobuiltininc",
                                 "-fno-builtin",
                                 "-fno-spell-checking",
                                 "-fno-caret-diagnostics",
                                 "-fdeclspec",
                                 "-fcxx-exceptions",
                                 "-fexceptions",
                                 "-fno-access-control",
                                 "-fgnuc-version=12.2.0",
                                 "-Wundef",
                                 "-std=" + dialectOf(job),
                                 "-x",
                                 isCuda                        ? "cuda"
                                 : job.language == Language::C ? "c"
                                                               : "c++",
                                 "-U__clang__",
                                 "-U__CUDA__",
                                 "-U__llvm__"};
  const auto define = [&](std::string_view definition) { words.push_back(fmt::format("-D{}", definition)); };
  static const std::vector<Row> macros = readTable("compiler-macros");
  for (const Row &row : macros)
    if (row["language"] != (isCuda ? "host" : "cuda"))
      define(row["definition"]);
  if (isCuda || llvm::is_contained(job.defines, "__NVCC__"))
    for (const std::string_view macro :
         {"__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__", "__CUDA_API_VER_MAJOR__", "__CUDA_API_VER_MINOR__"})
      define(fmt::format("{}={}", macro, toolkitMacroValue(macro, job.target)));
  if (job.rdc)
    define("__CUDACC_RDC__");
  if (isCuda) {
    define(fmt::format("__CUDA_ARCH_LIST__={}0", fmt::join(job.architectures, "0,")));
    llvm::for_each(targetConditions(architecture), define);
  }
  if (architecture != 0)
    define(fmt::format("__CUDA_ARCH__={}0", architecture));
  llvm::for_each(job.defines, define);
  for (const Path folder : job.includeFolders)
    words.push_back("-I" + folder.str());
  if (!job.probedHeaders.empty())
    words.push_back("-I" + kEmptyHeaderFolder.str());
  for (const Path file : job.forcedIncludes)
    llvm::append_values(words, "-include", file.str());
  words.push_back(job.file.str());
  return words;
}

} // namespace culift
