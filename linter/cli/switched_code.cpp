#include "cli/switched_code.h"

#include "model/build_facts.h"
#include "model/source_facts.h"
#include "text/file_index.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

/// The compiler's and the toolkit's own macros are not a build's to set.
bool isSwitch(const Token &token) {
  return token.kind == Token::Kind::Word && token.text != "defined" && !token.text.starts_with("__") &&
         !token.text.ends_with("_VERSION");
}

/// Each from an #if or #elif that tests a switch to its #endif.
std::vector<Span> switchedBlocksOf(const Files &files, Path file) {
  const FileIndex &index = indexOf(files, file);
  std::vector<Span> blocks;
  for (const FileIndex::Branch &branch : index.branches)
    if (const FileIndex::Directive &directive = index.directives[branch.directive];
        !branch.isIncludeGuard && llvm::any_of(tokensIn(files, directive.operands), isSwitch))
      blocks.push_back(directive.span.through(branch.group));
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
