#include "text/matches.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Regex.h>

namespace culift {

bool matches(std::string_view pattern, std::string_view text, std::vector<std::string> *groups) {
  struct Compiled {
    explicit Compiled(llvm::StringRef text) : regex(text) {}
    llvm::Regex regex;
    llvm::StringMap<bool> answers; ///< Thousands of commands have the same few words, and matching is slow.
  };
  static llvm::StringMap<Compiled> patterns;
  Compiled &compiled = patterns.try_emplace(pattern, pattern).first->second;
  const auto [answer, isNew] = compiled.answers.try_emplace(text);
  if (!isNew && (!groups || !answer->second))
    return answer->second;
  llvm::SmallVector<llvm::StringRef> found;
  answer->second = compiled.regex.match(text, groups ? &found : nullptr);
  if (groups && answer->second)
    groups->assign(found.begin(), found.end());
  return answer->second;
}

} // namespace culift
