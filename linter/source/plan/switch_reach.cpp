#include "source/plan/switch_reach.h"

#include "knowledge/toolkit_headers.h"
#include "text/tokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

struct Directive {
  std::vector<std::string_view> words; ///< Such as {"ifdef", "NDEBUG"}.
  Span span;
};

std::vector<Directive> directivesIn(const Files &files, Path file) {
  std::vector<Directive> directives;
  for (const Token &token : tokensIn(files, Span::whole(file))) {
    if (token.inDirective && token.startsLine)
      directives.push_back({{}, token.span});
    if (!token.inDirective || directives.empty())
      continue;
    directives.back().span = directives.back().span.through(token.span);
    if (token.kind == Token::Kind::Word)
      directives.back().words.push_back(token.text);
  }
  return directives;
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
  const auto add = [&](std::string_view dependent, const Directive &directive) {
    for (const auto &condition : conditions)
      for (const std::string_view word : condition)
        entry->second[word].insert(dependent);
    for (const std::string_view word : directive.words)
      entry->second[word].insert(dependent);
  };
  for (const Directive &directive : directivesIn(files_, file)) {
    const std::string_view kind = directive.words.empty() ? "" : directive.words[0];
    if (kind.starts_with("if"))
      conditions.push_back(directive.words);
    else if (kind.starts_with("el") && !conditions.empty())
      llvm::append_range(conditions.back(), directive.words);
    else if (kind == "endif" && !conditions.empty())
      conditions.pop_back();
    else if ((kind == "define" || kind == "undef") && directive.words.size() > 1)
      add(directive.words[1], directive);
    else if (kind.starts_with("include"))
      add(files_.text(directive.span), directive);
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
