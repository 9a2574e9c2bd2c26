#include "source/recover/unemitted_code.h"

#include "source/recover/declaration_outline.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {

std::vector<TokenRange> findUnemittedCode(const TokenStream &tokens, const Outline &outline, bool keepsExported) {
  std::vector<OutlineEntry> unreached = outline;
  // Operators are called without a name, and host code may hand a function to a library's kernel. A template that
  // nothing names is never instantiated.
  std::erase_if(unreached, [&](const OutlineEntry &entry) {
    if (!entry.body || entry.names.empty())
      return true;
    return !entry.isTemplated && (!entry.isDevice || entry.isKernel || (keepsExported && !entry.isInline));
  });
  llvm::DenseSet<const clang::IdentifierInfo *> mentioned;
  const auto read = [&](int first, int end) {
    for (int at = first; at < end; ++at)
      if (tokens[at].is(clang::tok::identifier))
        mentioned.insert(tokens[at].getIdentifierInfo());
  };
  int next = 0;
  for (const OutlineEntry &entry : unreached) {
    read(next, entry.tokens.first);
    next = entry.tokens.last + 1;
  }
  read(next, tokens.size());

  const auto reach = [&](const OutlineEntry &entry) {
    const bool isReached = llvm::any_of(entry.names, [&](const auto *name) { return mentioned.contains(name); });
    if (isReached)
      read(entry.tokens.first, entry.tokens.last);
    return isReached;
  };
  while (std::erase_if(unreached, reach) > 0) {
  }
  std::vector<TokenRange> ranges(unreached.size());
  llvm::transform(unreached, ranges.begin(), [](const OutlineEntry &entry) { return entry.tokens; });
  return ranges;
}

} // namespace culift
