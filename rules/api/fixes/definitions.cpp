#include "code/version_guard.h"
#include "rules/api/fixes/fixer.h"
#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

bool isLabel(std::string_view word) { return word == "case" || word == "default"; }

/// Whether the file defines `macro` to begin with a case label, as in NAMED(code) for `case code: return #code`.
bool isCaseMacro(NearbyTokens &tokens, Span use, std::string_view macro) {
  const std::span<const Token> above = tokens.before(use);
  for (size_t at = 1; at + 4 < above.size(); ++at)
    if (above[at - 1].text == "define" && above[at].text == macro)
      return above[at + 4].text == "case";
  return false;
}

/// Whether control can run into the statement at `start` from the one above it.
bool isFallenInto(NearbyTokens &tokens, Span start) {
  std::span<const Token> above = tokens.before(start);
  while (!above.empty() && above.back().inDirective)
    above = above.first(above.size() - 1);
  if (above.empty() || above.back().text != ";")
    return above.empty() || above.back().text != "{";
  for (const Token &token : llvm::drop_begin(llvm::reverse(above))) {
    if (token.text == "break" || token.text == "return")
      return !llvm::is_contained({";", ":", "{", "}"}, llvm::StringRef(tokens.previous(token.span)));
    if (llvm::is_contained({";", "{", "}"}, llvm::StringRef(token.text)))
      break;
  }
  return true;
}

/// From a label to the last token before the next one, or before the end of the switch.
Span armOf(NearbyTokens &tokens, Span label) {
  Span arm = label;
  int depth = 0;
  for (const Token &token : tokens.after(label)) {
    if (token.inDirective)
      return depth == 0 && tokens.previous(token.span) == ";" && tokens.next(token.span) == "endif" ? arm : Span();
    if (depth == 0 && (isLabel(token.text) || token.text == "}"))
      return arm;
    depth += (token.text == "{") - (token.text == "}");
    arm = arm.through(token.span);
  }
  return {};
}

/// The code of a switch that only the removed constant reaches: its arm, or its label if others share the arm.
Span codeOnlyFor(NearbyTokens &tokens, Span name) {
  const std::span<const Token> above = tokens.before(name);
  const std::span<const Token> below = tokens.after(name);
  if (above.size() < 2 || below.size() < 2 || above.back().inDirective)
    return {};
  if (above.back().text == "case" && below.front().text == ":") {
    const Span label = above.back().span.through(below.front().span);
    return isFallenInto(tokens, label) ? label : armOf(tokens, label);
  }
  const Token &macro = above[above.size() - 2];
  if (above.back().text == "(" && below.front().text == ")" && isCaseMacro(tokens, name, macro.text) &&
      tokens.previous(macro.span) != ":")
    return macro.span.through(below[below[1].text == ";" ? 1 : 0].span);
  return {};
}

bool fillsItsLines(NearbyTokens &tokens, Span code) {
  return tokens.within(code).front().startsLine && !tokens.after(code).empty() && tokens.after(code).front().startsLine;
}

} // namespace

void fixByDefining(const ApiFixer &fixer) {
  const auto &[unit, reference, api, successor] = fixer.use;
  const std::optional<VersionTest> test = versionTest(api.library, *api.removed);
  if (successor.replacement.empty() || !test)
    return fixer.decline("it cannot be defined for the toolkits that lack it, so take out the code that uses it");
  const bool takesArguments = api.kind == Api::Kind::Macro && successor.replacement.starts_with('(');
  const std::string opening =
      api.kind == Api::Kind::Macro ? fmt::format("#ifndef {}", api.name) : "#if " + test->atLeast();
  fixer.propose(fmt::format("define '{}' where the toolkit no longer does", api.name), {});
  fixer.draft.helpers.emplace_back(reference.span,
                                   Helper{.code = fmt::format("{}\n#define {}{}{}\n#endif\n", opening, api.name,
                                                              takesArguments ? "" : " ", successor.replacement),
                                          .header = std::string(test->header)});
}

void fixCaseLabel(const ApiFixer &fixer) {
  const Files &files = fixer.project.files;
  const std::optional<VersionTest> test = versionTest(fixer.use.api.library, *fixer.use.api.removed);
  const Span code = codeOnlyFor(fixer.tokens, fixer.use.reference.span);
  if (!test || !code || !fillsItsLines(fixer.tokens, code))
    return fixByDefining(fixer);
  // The insertions lie inside the lines, so that those of two neighbouring arms never meet.
  const Span first = lineAround(files, code).atStart();
  const Span last = lineAround(files, code.atEnd()).atEnd();
  fixer.propose("keep this case only for the toolkits that have it",
                {{first, withLineEndingsAt(files, first, fmt::format("#if {}\n", test->below()))},
                 {last, withLineEndingsAt(files, last, "\n#endif")}});
}

} // namespace culift
