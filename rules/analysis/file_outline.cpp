#include "rules/analysis/file_outline.h"

#include "text/lines.h"
#include "text/preprocessor_line.h"

#include <algorithm>
#include <span>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

class Outliner {
public:
  Outliner(const Files &files, Path file)
      : files_(files), tokens_(tokensIn(files, Span::whole(file), Comments::Keep)) {}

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
    outline_.slots.push_back({end, branches_, std::move(include), declarations_});
  }

  size_t readDirective(size_t first) {
    const PreprocessorLine line = preprocessorLineAt(tokens_, first);
    if (!line)
      return first + 1;
    const size_t last = first + line.tokens.size() - 1;
    outline_.directives.push_back(line.span());
    const llvm::StringRef rest = line.operands.empty() ? "" : files_.text(line.operands[0].span.through(line.span()));
    followConditional(line, rest);

    const bool isInclude = line.keyword == "include";
    if (nesting_.depth == 0 && isInclude)
      nesting_.inDeclaration = false; // What came before was a macro that needs no semicolon.
    const bool bindsToNext = line.keyword == "pragma" && rest != "once";
    if (nesting_.depth == 0 && !nesting_.inDeclaration && !bindsToNext)
      addSlotAfter(last, isInclude ? rest.trim("<>\"").str() : "");
    return last + 1;
  }

  void followConditional(const PreprocessorLine &directive, llvm::StringRef condition) {
    const std::string line =
        llvm::StringRef("#" + std::string(directive.keyword) + " " + condition.str()).rtrim().str();
    if (directive.opensConditional()) {
      branches_.push_back(line);
      atConditional_.push_back(nesting_);
    } else if (!branches_.empty() && directive.continuesConditional()) {
      branches_.back() += "\n" + line;
      nesting_ = atConditional_.back();
    } else if (!branches_.empty() && directive.closesConditional()) {
      if (branches_.back() == "#if 0")
        nesting_ = atConditional_.back();
      branches_.pop_back();
      atConditional_.pop_back();
    } else {
      return;
    }
    outline_.branchChanges.emplace_back(directive.span().end(), branches_);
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
  std::vector<Token> tokens_;
  FileOutline outline_;
  Branches branches_;
  Nesting nesting_;
  std::vector<Nesting> atConditional_;
  int declarations_ = 0;
};

} // namespace

Branches FileOutline::branchesAt(uint32_t offset) const {
  const auto next = std::ranges::upper_bound(branchChanges, offset, {}, [](const auto &each) { return each.first; });
  return next == branchChanges.begin() ? Branches() : std::prev(next)->second;
}

bool FileOutline::isInDirective(Span span) const {
  return std::ranges::any_of(directives, [&](Span each) { return each.contains(span); });
}

FileOutline outlineOf(const Files &files, Path file) { return Outliner(files, file).run(); }

bool implies(const Branches &inner, const Branches &outer) {
  return std::ranges::all_of(outer, [&](const std::string &each) { return llvm::is_contained(inner, each); });
}

} // namespace culift
