#include "text/shell_quoting.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

namespace culift {

std::string shellQuoted(std::string_view word) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("_-+=/.,:@%").contains(c); };
  if (!word.empty() && std::ranges::all_of(word, isPlain))
    return std::string(word);
  return "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'";
}

std::string shellQuotedPath(std::string_view path) {
  return shellQuoted(path.starts_with('-') ? "./" + std::string(path) : path);
}

} // namespace culift
