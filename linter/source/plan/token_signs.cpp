#include "source/plan/token_signs.h"

#include "knowledge/declaring_headers.h"
#include "source/plan/include_graph.h"
#include "text/tokens.h"

namespace culift {
namespace {

/// Those of the macros that an #if or #elif uses other than after `defined`.
std::vector<llvm::StringRef> valuesTakenBy(const Files &files, const FileIndex::Directive &test,
                                           const WordSet &macros) {
  std::vector<llvm::StringRef> taken;
  bool isAfterDefined = false;
  if (test.keyword == "if" || test.keyword == "elif")
    forEachToken(files, test.operands, Comments::Skip, [&](const Token &token) {
      if (!isAfterDefined && macros.contains(token.text))
        taken.emplace_back(token.text);
      isAfterDefined = token.text == "defined" || (isAfterDefined && token.text == "(");
    });
  return taken;
}

bool holdsToken(const Files &files, Span span, std::initializer_list<std::string_view> texts) {
  bool isFound = false;
  forEachToken(files, span, Comments::Skip,
               [&](const Token &token) { isFound |= llvm::is_contained(texts, token.text); });
  return isFound;
}

} // namespace

bool mayExchangeInLockstep(const Files &files, Path file, const WordSet &volatileWords) {
  if (!mentionsAny(files, file, volatileWords))
    return false;
  WordSet declared, indexed;
  bool isInDeclaration = false, isAliased = false, isTypeName = false;
  llvm::StringRef last;
  forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
    const llvm::StringRef text = token.text;
    isTypeName = text == "typedef" || (isTypeName && text != ";");
    isInDeclaration = (volatileWords.contains(text) && !last.trim('_').equals_insensitive("asm")) ||
                      (isInDeclaration && text != ";" && text != "{");
    isAliased |= isInDeclaration && isTypeName;
    if (isInDeclaration && token.kind == Token::Kind::Word)
      declared.insert(text);
    if (text == "[")
      indexed.insert(last);
    last = text;
  });
  return isAliased || llvm::any_of(declared, [&](llvm::StringRef name) { return indexed.contains(name); });
}

bool mayChangeWithArchitecture(const Files &files, Path file, const WordSet &architectureWords) {
  if (!mentionsAny(files, file, architectureWords))
    return false;
  const FileIndex &index = indexOf(files, file);
  return llvm::any_of(index.branches, [&](const FileIndex::Branch &branch) {
    const FileIndex::Directive &test = index.directives[branch.directive];
    if (valuesTakenBy(files, test, architectureWords).empty())
      return false;
    const FileIndex::Branch *last = &branch;
    while (last->next >= 0)
      last = &index.branches[last->next];
    const bool mayTakeNone = index.directives[last->directive].keyword != "else" &&
                             (last->previous >= 0 || holdsToken(files, test.operands, {"=="}));
    return mayTakeNone || holdsToken(files, branch.group, {"define", "const", "constexpr", "enum"});
  });
}

bool mayDropQualifier(const Files &files, Path file, llvm::StringRef space) {
  if (!indexOf(files, file).mentions(space))
    return false;
  // A using-declaration names its one member in full, which is a question of its own.
  bool isDropped = false, isInClause = false;
  std::string_view last;
  forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
    isInClause = token.text == "namespace" || (token.text == "define" && last == "#") ||
                 (isInClause && !token.startsLine && !llvm::is_contained({";", "{", "("}, token.text));
    isDropped |= isInClause && token.text == std::string_view(space);
    last = token.text;
  });
  return isDropped;
}

bool qualifiesWith(const Files &files, Path file, llvm::StringRef space) {
  bool qualifies = false;
  llvm::StringRef last;
  if (indexOf(files, file).mentions(space))
    forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
      qualifies |= last == space && token.text == "::";
      last = token.text;
    });
  return qualifies;
}

WordSet wordsThatDecide(const Files &files, Path file, llvm::function_ref<bool(const Token &)> isTelling) {
  const FileIndex &index = indexOf(files, file);
  WordSet words;
  std::set<int> branches;
  forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
    if (!isTelling(token))
      return;
    words.insert(token.text);
    int branch = index.branchAt(token.span.offset);
    if (const auto next = llvm::partition_point(
            index.directives, [&](const auto &each) { return each.span.offset <= token.span.offset; });
        token.inDirective && next != index.directives.begin())
      branch = std::prev(next)->branch;
    while (branch >= 0 && branches.insert(branch).second)
      branch = index.branches[branch].previous >= 0 ? index.branches[branch].previous : index.branches[branch].parent;
  });
  for (const int branch : branches)
    if (!index.branches[branch].isIncludeGuard)
      forEachToken(files, index.directives[index.branches[branch].directive].operands, Comments::Skip,
                   [&](const Token &token) {
                     if (token.kind == Token::Kind::Word)
                       words.insert(token.text);
                   });
  return words;
}

std::vector<llvm::StringRef> openVersionTests(const Files &files, Path file, const WordSet &versionMacros,
                                              Version target) {
  std::vector<llvm::StringRef> open;
  if (!mentionsAny(files, file, versionMacros))
    return open;
  const std::vector<FileIndex::Directive> &directives = indexOf(files, file).directives;
  for (const FileIndex::Directive &test : directives)
    for (const llvm::StringRef macro : valuesTakenBy(files, test, versionMacros))
      if (!llvm::is_contained(open, macro) &&
          std::none_of(directives.data(), &test, [&](const FileIndex::Directive &above) {
            const llvm::StringRef header = includedName(files, above);
            return !header.empty() && indexOf(files, file).isWithin(test.span.offset, above.branch) &&
                   isSurelyDeclared(macro, header, target);
          }))
        open.push_back(macro);
  return open;
}

bool mayRefuseVersion(const Files &files, Path file, const WordSet &versionMacros) {
  const FileIndex &index = indexOf(files, file);
  return llvm::any_of(index.directives, [&](const FileIndex::Directive &directive) {
    for (int branch = directive.keyword == "error" ? directive.branch : -1; branch >= 0;
         branch = index.branches[branch].previous)
      if (!valuesTakenBy(files, index.directives[index.branches[branch].directive], versionMacros).empty())
        return true;
    return false;
  });
}

} // namespace culift
