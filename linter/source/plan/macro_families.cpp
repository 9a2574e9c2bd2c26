#include "source/plan/macro_families.h"

#include "text/file_index.h"
#include "text/tokens.h"

namespace culift {
namespace {

/// For each word, the macros of a file that have it in their bodies.
using Users = llvm::DenseMap<llvm::StringRef, llvm::SmallVector<llvm::StringRef, 2>>;

Users usersIn(const Files &files, Path file) {
  Users users;
  for (const FileIndex::Directive &directive : indexOf(files, file).directives)
    if (directive.keyword == "define")
      forEachToken(files, directive.operands, Comments::Skip, [&](const Token &token) {
        if (token.kind == Token::Kind::Word || token.text == "<<<")
          users[token.text].push_back(directive.subject);
      });
  return users;
}

} // namespace

bool mentionsAny(const Files &files, Path file, const WordSet &words) {
  const WordSet &own = indexOf(files, file).words;
  const auto [few, many] = own.size() < words.size() ? std::pair(&own, &words) : std::pair(&words, &own);
  return llvm::any_of(*few, [&](llvm::StringRef word) { return many->contains(word); });
}

void addMacrosThatUse(const Files &files, std::span<const Path> sources, WordSet &words) {
  for (WordSet latest = words; !latest.empty();) {
    WordSet found;
    for (const Path file : sources)
      for (const auto &[word, macros] : files.derived(file, usersIn))
        if (latest.contains(word))
          for (const llvm::StringRef macro : macros)
            if (words.insert(macro).second)
              found.insert(macro);
    latest = std::move(found);
  }
}

} // namespace culift
