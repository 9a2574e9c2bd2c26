#include "source/plan/switch_reach.h"

#include "knowledge/toolkit_headers.h"
#include "text/preprocessor_line.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

std::vector<std::string_view> wordsOf(const PreprocessorLine &line) {
  std::vector<std::string_view> words;
  for (const Token &token : line.operands)
    if (token.kind == Token::Kind::Word)
      words.push_back(token.text);
  return words;
}

/// What a third party's header defines is unknown with the switch or without it.
bool mayDefineMacros(llvm::StringRef include, const std::vector<Path> &closure) {
  const llvm::StringRef name = include.substr(include.find_first_of("<\"")).trim("<>\"");
  const HeaderOrigin origin = describeHeader(name).origin;
  return name.empty() || origin == HeaderOrigin::Toolkit || origin == HeaderOrigin::OtherVendor ||
         llvm::any_of(closure,
                      [&](Path file) { return llvm::sys::path::filename(name) == llvm::StringRef(file.name()); });
}

} // namespace

const SwitchReach::Dependents &SwitchReach::dependentsIn(Path file) {
  const auto [entry, added] = dependents_.try_emplace(file);
  if (!added)
    return entry->second;
  std::vector<std::vector<std::string_view>> conditions;
  const auto add = [&](std::string_view dependent, const PreprocessorLine &line) {
    for (const auto &condition : conditions)
      for (const std::string_view word : condition)
        entry->second[word].insert(dependent);
    for (const std::string_view word : wordsOf(line))
      entry->second[word].insert(dependent);
  };
  const std::vector<Token> tokens = tokensIn(files_, Span::whole(file));
  for (size_t at = 0; at < tokens.size(); ++at) {
    const PreprocessorLine line = preprocessorLineAt(tokens, at);
    if (line.opensConditional())
      conditions.push_back(wordsOf(line));
    else if (line.continuesConditional() && !conditions.empty())
      llvm::append_range(conditions.back(), wordsOf(line));
    else if (line.closesConditional() && !conditions.empty())
      conditions.pop_back();
    else if ((line.keyword == "define" || line.keyword == "undef") && !line.operands.empty())
      add(line.operands[0].text, line);
    else if (line.keyword.starts_with("include"))
      add(files_.text(line.span()), line);
  }
  return entry->second;
}

std::vector<Path> SwitchReach::affected(const std::vector<Path> &closure, std::set<std::string_view> macros) {
  std::set<Path> reached;
  std::vector<std::string_view> pending(macros.begin(), macros.end());
  while (!pending.empty()) {
    const std::string_view macro = pending.back();
    pending.pop_back();
    if (macro.starts_with('#') && mayDefineMacros(macro, closure))
      return closure;
    for (const Path file : closure) {
      if (!summaries_.of(file).mentions(macro))
        continue;
      reached.insert(file);
      if (const auto dependents = dependentsIn(file).find(macro); dependents != dependentsIn(file).end())
        llvm::copy_if(dependents->second, std::back_inserter(pending),
                      [&](std::string_view each) { return macros.insert(each).second; });
    }
  }
  return {reached.begin(), reached.end()};
}

} // namespace culift
