#include "compile/error_fixes.h"

#include "builds/words.h"
#include "code/token_brackets.h"
#include "knowledge/declaring_headers.h"
#include "model/settings.h"
#include "text/lines.h"
#include "text/tokens.h"

namespace culift {
namespace {

class Line {
public:
  Line(const Files &files, Span span) : tokens(tokensOf(files, span.file)), span_(lineAround(files, span)) {}

  std::string_view text(size_t at) const { return at < tokens.size() ? tokens[at].text : ""; }

  /// Where the word stands on the line with nothing that qualifies it.
  std::vector<size_t> find(std::string_view word) const {
    std::vector<size_t> found;
    for (size_t at = std::ranges::lower_bound(tokens, span_.atStart(), {}, &Token::span) - tokens.begin();
         at < tokens.size() && span_.contains(tokens[at].span); ++at)
      if ((word.empty() || text(at) == word) && !llvm::is_contained({"::", ".", "->"}, text(at - 1)))
        found.push_back(at);
    return found;
  }

  std::vector<Edit> prefix(std::string_view word, std::string_view with, std::string_view follower = "") const {
    std::vector<Edit> edits;
    for (const size_t at : find(word))
      if (follower.empty() || text(at + 1) == follower)
        edits.push_back({tokens[at].span.atStart(), std::string(with)});
    return edits;
  }

  const std::span<const Token> tokens;

private:
  Span span_;
};

/// The lambdas of the statement, and those that its names were given above.
std::vector<Edit> lambdasForBothSides(const Line &line) {
  const std::vector<size_t> words = line.find("");
  std::set<Edit> edits;
  const auto take = [&](size_t open) {
    const size_t close = line.text(open) == "[" ? closingBracket(line.tokens, open).value_or(open) : open;
    if (close > open && line.text(close + 1) == "__device__" && line.text(close + 2) != "__host__")
      edits.insert({line.tokens[close + 1].span.atStart(), "__host__ "});
  };
  for (size_t at = words.empty() ? line.tokens.size() : words.front(); at < line.tokens.size() && line.text(at) != ";";
       ++at) {
    take(at);
    for (size_t above = at; line.tokens[at].kind == Token::Kind::Word && above-- > 0;)
      if (line.text(above) == line.text(at) && line.text(above + 1) == "=") {
        take(above + 2);
        break;
      }
  }
  return {edits.begin(), edits.end()};
}

} // namespace

void proposeFix(const Project &project, const LogCause &cause, std::string_view diagnostic, Draft &draft) {
  const Line line(project.files, draft.finding.span);
  const std::string name = cause.names.empty() ? "" : cause.names.front();
  Fix fix;
  if (cause.id == "missing-header") {
    const std::string_view header = headerToInclude(name, project.settings.to);
    draft.includes.emplace_back(draft.finding.span, header);
    fix.summary = fmt::format("include <{}>", header);
  } else if (cause.id == "own-cuda-namespace") {
    fix = {"write ::std::", line.prefix("std", "::", "::")};
  } else if (cause.id == "thrust-lookup" && llvm::StringRef(diagnostic).contains("function template \"thrust::")) {
    fix = {fmt::format("call thrust::{}", name), line.prefix(name, "thrust::", "(")};
  } else if (cause.id == "std-name-clash") {
    fix = {fmt::format("write ::{}", name), line.prefix(name, "::")};
  } else if (cause.id == "lambda-result") {
    fix = {"make the lambda __host__ __device__", lambdasForBothSides(line)};
  } else if (cause.id == "register-keyword") {
    fix.summary = "delete 'register'";
    for (const size_t at : line.find("register"))
      fix.edits.push_back({removalOf(project.files, line.tokens[at].span), ""});
  } else if (cause.id == "negative-shift") {
    fix = {"shift ~0u in place of -1", {}, {"only the bits of the result matter, not its sign"}};
    for (const size_t at : line.find("-"))
      if (isOneOf(line.text(at - 1), {"(", "=", ",", "&", "|", "^", "?", ":", "return"}) && line.text(at + 1) == "1" &&
          line.text(at + 2) == "<<")
        fix.edits.push_back({line.tokens[at].span.through(line.tokens[at + 1].span), "~0u"});
  } else if (cause.id == "exception-list") {
    fix = {
        "delete the list of exceptions", {}, {"nothing relies on the program ending when another exception is thrown"}};
    for (const size_t at : line.find("throw"))
      if (const std::optional<size_t> close =
              line.text(at + 1) == "(" ? closingBracket(line.tokens, at + 1) : std::nullopt;
          close && at > 0 && *close > at + 2)
        fix.edits.push_back({line.tokens[at - 1].span.atEnd().through(line.tokens[*close].span), ""});
  }
  if (!fix.edits.empty() || !draft.includes.empty())
    draft.finding.fix = std::move(fix);
}

} // namespace culift
