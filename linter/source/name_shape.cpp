#include "source/name_shape.h"

#include "knowledge/watched_names.h"

#include <llvm/ADT/StringExtras.h>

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

} // namespace culift
