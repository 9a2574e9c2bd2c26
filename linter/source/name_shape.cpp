#include "source/name_shape.h"

#include "knowledge/table.h"
#include "knowledge/toolkit_headers.h"
#include "knowledge/watched_names.h"
#include "text/file_index.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {

bool isOrdinaryName(std::string_view name) {
  return !name.starts_with("__") && llvm::none_of(name, [](char c) { return llvm::isUpper(c) || c == ':'; });
}

bool isTelltaleWord(std::string_view word) {
  if (!isWatchedWord(word))
    return false;
  const bool isNamespace = isWatchedName(std::string(word) + "::anything");
  return isNamespace || word.starts_with("cuda") || (!isOrdinaryName(word) && isWatchedName(word));
}

bool hasLimitedInstruction(std::string_view text) {
  static const std::vector<llvm::Regex> instructions = [] {
    std::vector<llvm::Regex> patterns;
    for (const Row &row : readTable("architecture-limits"))
      if (row["kind"] == "assembly")
        patterns.emplace_back(row["name"]);
    return patterns;
  }();
  // Each unit meets the same few headers, and matching is slow.
  static llvm::StringMap<bool> answers;
  const auto [answer, isNew] = answers.try_emplace(text);
  if (isNew)
    answer->second = llvm::any_of(instructions, [&](const llvm::Regex &pattern) { return pattern.match(text); });
  return answer->second;
}

bool mayInvolveCuda(const Files &files, Path file) {
  return files.derived(
      file, +[](const Files &all, Path one) {
        // As in cudaDeviceProp or at::cuda, which a third party's header may have declared.
        const auto isRuntimeWord = [](llvm::StringRef word) {
          return word.consume_front("cuda") && (word.empty() || llvm::isUpper(word[0]));
        };
        const FileIndex &index = indexOf(all, one);
        return index.hasCudaSyntax ||
               llvm::any_of(
                   index.includes,
                   [](const auto &each) { return describeHeader(each.name).origin == HeaderOrigin::Toolkit; }) ||
               llvm::any_of(index.words,
                            [&](llvm::StringRef word) { return isRuntimeWord(word) || isTelltaleWord(word); });
      });
}

} // namespace culift
