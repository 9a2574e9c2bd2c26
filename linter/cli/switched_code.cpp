#include "cli/switched_code.h"

#include "model/build_facts.h"
#include "model/source_facts.h"
#include "text/tokens.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

/// The compiler's and the toolkit's own macros are not a build's to set.
bool isSwitch(const Token &token) {
  return token.kind == Token::Kind::Word && token.text != "defined" && !token.text.starts_with("__") &&
         !token.text.ends_with("_VERSION");
}

/// `tokens` start at the directive's name.
bool isIncludeGuard(llvm::ArrayRef<Token> tokens) {
  return tokens.size() > 4 && tokens[0].text == "ifndef" && tokens[3].text == "define" &&
         tokens[1].text == tokens[4].text;
}

bool testsSwitch(llvm::ArrayRef<Token> tokens) {
  const auto condition = tokens.drop_front().take_until([](const Token &token) { return token.startsLine; });
  return llvm::any_of(condition, isSwitch) && !isIncludeGuard(tokens);
}

/// Each from an #if or #elif that tests a switch to its #endif.
std::vector<Span> switchedBlocksOf(const Files &files, Path file) {
  const std::vector<Token> tokens = tokensIn(files, Span::whole(file));
  std::vector<Span> blocks;
  std::vector<Span> open; // Empty until a switch is tested.
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at - 1].text != "#" || !tokens[at - 1].startsLine)
      continue;
    const Token &name = tokens[at];
    if (name.text.starts_with("if"))
      open.emplace_back();
    if (open.empty())
      continue;
    if (name.text == "endif") {
      if (open.back())
        blocks.push_back(open.back().through(name.span));
      open.pop_back();
    } else if (!open.back() && (name.text.starts_with("if") || name.text.starts_with("elif")) &&
               testsSwitch(llvm::ArrayRef(tokens).drop_front(at))) {
      open.back() = name.span;
    }
  }
  return blocks;
}

} // namespace

SwitchedCode::SwitchedCode(const Files &files, const BuildFacts &build, const SourceFacts &sources,
                           const std::set<Path> &buildFiles) {
  const auto read = [&](Path file) {
    if (!blocks_.contains(file))
      blocks_[file] = switchedBlocksOf(files, file);
  };
  for (const Unit &unit : sources.units) {
    if (llvm::none_of(unit.steps,
                      [&](size_t step) { return buildFiles.contains(build.steps[step].command.origin.file); }))
      continue;
    read(unit.file);
    for (const Include &include : unit.includes) {
      if (include.resolved.empty())
        continue;
      read(include.resolved);
      if (holds(include.directive))
        wholeFiles_.insert(include.resolved);
    }
  }
}

bool SwitchedCode::holds(Span place) const {
  const auto blocks = blocks_.find(place.file);
  return wholeFiles_.contains(place.file) ||
         (blocks != blocks_.end() && llvm::any_of(blocks->second, [&](Span block) { return block.contains(place); }));
}

} // namespace culift
