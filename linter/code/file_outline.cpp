#include "code/file_outline.h"

#include "text/file_index.h"
#include "text/lines.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

class SlotFinder {
public:
  SlotFinder(const Files &files, Path file)
      : files_(files), index_(indexOf(files, file)), tokens_(tokensIn(files, Span::whole(file), Comments::Keep)) {}

  FileOutline run() && {
    const auto first = std::ranges::find_if(tokens_, isCode);
    outline_.slots.push_back({first == tokens_.end() ? 0 : startOfLine(first - tokens_.begin())});
    for (size_t at = first - tokens_.begin(); at < tokens_.size();) {
      if (!isCode(tokens_[at]))
        ++at;
      else
        at = tokens_[at].inDirective ? readDirective(at) : readCode(at);
    }
    if (outline_.indentation.empty())
      outline_.indentation = "    ";
    return std::move(outline_);
  }

private:
  /// Braces are counted along one branch of a conditional, as each branch may open the same function.
  struct Nesting {
    int depth = 0;
    bool inDeclaration = false;
  };

  static bool isCode(const Token &token) { return token.kind != Token::Kind::Comment; }

  uint32_t startOfLine(size_t at) const {
    while (at > 0 && tokens_[at - 1].span.end() >= lineAround(files_, tokens_[at].span).offset)
      --at;
    return lineAround(files_, tokens_[at].span).offset;
  }

  /// Adds a slot below the token, unless more code follows on its line.
  void addSlotAfter(size_t at, std::string include = {}) {
    uint32_t end = wholeLines(files_, tokens_[at].span).end();
    for (++at; at < tokens_.size() && tokens_[at].span.offset < end; ++at) {
      if (isCode(tokens_[at]))
        return;
      end = wholeLines(files_, tokens_[at].span).end();
    }
    outline_.slots.push_back(
        {end, branchesAt(files_, tokens_[at - 1].span.atEnd()), std::move(include), declarations_});
  }

  size_t readDirective(size_t first) {
    const std::span<const FileIndex::Directive> found = index_.directivesIn(tokens_[first].span);
    if (found.empty())
      return first + 1;
    const FileIndex::Directive &line = found.front();
    size_t last = first;
    while (tokens_[last].span.end() < line.span.end())
      ++last;
    const llvm::StringRef rest = files_.text(line.operands);
    followConditional(line);

    const bool isInclude = line.keyword == "include";
    if (nesting_.depth == 0 && isInclude)
      nesting_.inDeclaration = false; // What came before was a macro that needs no semicolon.
    const bool bindsToNext = line.keyword == "pragma" && rest != "once";
    if (nesting_.depth == 0 && !nesting_.inDeclaration && !bindsToNext)
      addSlotAfter(last, isInclude ? rest.trim("<>\"").str() : "");
    return last + 1;
  }

  void followConditional(const FileIndex::Directive &directive) {
    const int left = std::exchange(branch_, directive.branch);
    if (left == branch_)
      return;
    if (branch_ >= 0 && index_.branches[branch_].parent == left) {
      atGroup_[index_.branches[branch_].group] = nesting_;
      return;
    }
    const FileIndex::Branch &ended = index_.branches[left];
    if (ended.next >= 0 || (ended.previous < 0 && files_.text(index_.directives[ended.directive].operands) == "0"))
      nesting_ = atGroup_[ended.group];
  }

  size_t readCode(size_t at) {
    const Token &token = tokens_[at];
    if (token.startsLine && nesting_.depth > 0 && outline_.indentation.empty())
      outline_.indentation = indentationAt(files_, token.span);
    bool endsDeclaration = token.text == ";";
    if (token.text == "{") {
      // An extern "C" block often holds the includes, so it counts as file scope.
      endsDeclaration = nesting_.depth == 0 && at > 0 && tokens_[at - 1].text == "\"C\"";
      nesting_.depth += endsDeclaration ? 0 : 1;
    } else if (token.text == "}") {
      nesting_.depth = std::max(0, nesting_.depth - 1);
      endsDeclaration = !continuesAfterBrace(at);
    }
    if (nesting_.depth > 0)
      return at + 1;
    nesting_.inDeclaration = !endsDeclaration;
    if (endsDeclaration) {
      ++declarations_;
      addSlotAfter(at);
    }
    return at + 1;
  }

  /// As in a constructor's initialisers or a function's try block.
  bool continuesAfterBrace(size_t at) const {
    const auto rest = std::span(tokens_).subspan(at + 1);
    const auto next = std::ranges::find_if(rest, isCode);
    return next != rest.end() && llvm::is_contained({",", "{", ";", ")", "(", "catch"}, llvm::StringRef(next->text));
  }

  const Files &files_;
  const FileIndex &index_;
  std::vector<Token> tokens_;
  FileOutline outline_;
  int branch_ = -1;
  Nesting nesting_;
  std::map<Span, Nesting> atGroup_;
  int declarations_ = 0;
};

} // namespace

Branches branchesAt(const Files &files, Span place) {
  const FileIndex &index = indexOf(files, place.file);
  Branches branches;
  for (int at = index.branchAt(place.offset); at >= 0; at = index.branches[at].parent) {
    std::string &lines = *branches.emplace(branches.begin());
    for (int each = at; each >= 0; each = index.branches[each].previous) {
      const FileIndex::Directive &directive = index.directives[index.branches[each].directive];
      lines.insert(0, fmt::format("#{}{}{}{}", directive.keyword, directive.operands.length ? " " : "",
                                  files.text(directive.operands), lines.empty() ? "" : "\n"));
    }
  }
  return branches;
}

bool isInDirective(const Files &files, Span place) {
  const auto above = indexOf(files, place.file).directivesIn(Span::between(place.file, 0, place.end()));
  return !above.empty() && above.back().span.contains(place);
}

const FileOutline &outlineOf(const Files &files, Path file) {
  return files.derived(file, +[](const Files &all, Path one) { return SlotFinder(all, one).run(); });
}

bool implies(const Branches &inner, const Branches &outer) {
  return std::ranges::all_of(outer, [&](const std::string &each) { return llvm::is_contained(inner, each); });
}

} // namespace culift
