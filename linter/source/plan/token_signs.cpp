#include "source/plan/token_signs.h"

#include "code/token_brackets.h"
#include "knowledge/declaring_headers.h"
#include "knowledge/table.h"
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

bool startsToolkitName(llvm::StringRef start) {
  static const std::vector<llvm::StringRef> names = [] {
    std::vector<llvm::StringRef> all;
    for (const char *table : {"api", "signatures", "behaviour-changes", "watched"})
      for (const Row &row : readTable(table))
        if (row["name"].find_first_of(":.") == std::string_view::npos)
          all.emplace_back(row["name"]);
    llvm::sort(all);
    return all;
  }();
  const auto next = llvm::lower_bound(names, start);
  return start.trim('_').size() > 1 && next != names.end() && next->starts_with(start);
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
    const std::vector<llvm::StringRef> values = valuesTakenBy(files, test, architectureWords);
    // All GPUs answer a bare `#if __CUDA_ARCH__` alike.
    if (llvm::all_of(values, [&](llvm::StringRef each) {
          return each == "__CUDA_ARCH__" &&
                 !holdsToken(files, test.operands, {"<", ">", "<=", ">=", "==", "!=", "/", "%", "-", "&", ","});
        }))
      return false;
    const FileIndex::Branch *last = &branch;
    while (last->next >= 0)
      last = &index.branches[last->next];
    const bool mayTakeNone = index.directives[last->directive].keyword != "else" &&
                             (last->previous >= 0 || holdsToken(files, test.operands, {"=="}));
    return mayTakeNone || holdsToken(files, branch.group, {"define", "const", "constexpr", "enum"});
  });
}

bool mayDropQualifier(const Files &files, Path file, const WordSet &spellings) {
  if (!mentionsAny(files, file, spellings))
    return false;
  // A using-declaration names its one member in full, which is a question of its own.
  bool isDropped = false, isInClause = false;
  forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
    isInClause = token.text == "namespace" || (isInClause && !llvm::is_contained({";", "{", "("}, token.text));
    isDropped |= isInClause && spellings.contains(token.text);
  });
  return isDropped;
}

SymbolArguments symbolArgumentsIn(const Files &files, Path file, const WordSet &calls, const WordSet &macros) {
  SymbolArguments found;
  const std::vector<Token> tokens =
      mentionsAny(files, file, calls) ? tokensIn(files, Span::whole(file)) : std::vector<Token>();
  const auto mayMakeString = [&](const Token &token) {
    return token.kind == Token::Kind::String || token.inDirective || token.text == "c_str" ||
           macros.contains(token.text);
  };
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!calls.contains(tokens[at].text))
      continue;
    const Row row = findRows("watched", tokens[at].text).front();
    const size_t position = row.number("argument") - 1;
    const auto arguments =
        tokens[at + 1].text == "(" ? argumentsAt(tokens, at + 1) : std::vector<std::span<const Token>>();
    if (position >= arguments.size() || llvm::any_of(arguments[position], mayMakeString))
      found.mayBeString = true;
    else if (row["asks"] == "variable" && arguments[position].size() == 1)
      found.variables.emplace_back(arguments[position][0].text);
  }
  return found;
}

bool pastesToolkitName(const Files &files, Span macro) {
  // A parameter, such as the `test` of `test##_case`, starts no name of the toolkit's.
  WordSet parameters;
  const std::vector<Token> tokens = tokensIn(files, macro);
  const bool hasParameters =
      tokens.size() > 1 && tokens[1].text == "(" && tokens[1].span.offset == tokens[0].span.end();
  for (size_t at = 2; hasParameters && at < tokens.size() && tokens[at].text != ")"; ++at)
    parameters.insert(tokens[at].text);
  for (size_t at = 1; at + 1 < tokens.size(); ++at) {
    const llvm::StringRef left = tokens[at - 1].text, right = tokens[at + 1].text;

    if (tokens[at].text == "##" && ((!parameters.contains(left) && startsToolkitName(left)) ||
                                    (right.starts_with("_v") && right.size() > 2 && llvm::isDigit(right[2]))))
      return true;
  }
  return false;
}

bool mayUseAsField(const Files &files, Path file, const WordSet &fields) {
  bool isUsed = false, followsField = false;
  if (mentionsAny(files, file, fields))
    forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
      isUsed |= followsField && token.text != "(";
      followsField = fields.contains(token.text);
    });
  return isUsed || followsField;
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

Sites sitesIn(const Files &files, Path file, llvm::function_ref<bool(const Token &)> isTelling) {
  const FileIndex &index = indexOf(files, file);
  Sites sites;
  WordSet words;
  forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
    if (!isTelling(token))
      return;
    if (words.insert(token.text).second)
      sites.words.emplace_back(token.text);
    const FileIndex::Directive *directive = token.inDirective ? &index.directiveAt(token.span.offset) : nullptr;
    sites.branches.insert(index.conditionalOf(directive ? directive->branch : index.branchAt(token.span.offset)));
    if (directive && directive->keyword == "define" &&
        !llvm::is_contained(sites.macros, llvm::StringRef(directive->subject)))
      sites.macros.emplace_back(directive->subject);
  });
  if (sites.branches.empty())
    sites.branches.insert(-1);
  return sites;
}

std::vector<llvm::StringRef> openVersionTests(const Files &files, Path file, const WordSet &versionMacros,
                                              Version target) {
  std::vector<llvm::StringRef> open;
  if (!mentionsAny(files, file, versionMacros))
    return open;
  const FileIndex &index = indexOf(files, file);
  for (const FileIndex::Directive &test : index.directives)
    for (const llvm::StringRef macro : valuesTakenBy(files, test, versionMacros))
      if (!llvm::is_contained(open, macro) && llvm::none_of(index.includes, [&](const FileIndex::IncludeName &above) {
            return !above.isProbe && above.offset < test.span.offset &&
                   index.isWithin(test.span.offset, above.branch) && isSurelyDeclared(macro, above.name, target);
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
