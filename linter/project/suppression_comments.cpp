#include "project/suppression_comments.h"

#include "builds/systems.h"
#include "model/file_kinds.h"
#include "text/lines.h"
#include "text/suggestion.h"
#include "text/tokens.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

constexpr std::string_view kName = "culift";
/// In the order of Directive::Kind.
const std::vector<std::string_view> kVerbs{"ignore", "ignore-begin", "ignore-end", "ignore-file"};

bool endsInsideQuotes(std::string_view text) {
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\')
      ++at;
    else if (text[at] == quote)
      quote = 0;
    else if (!quote && text[at] == '#')
      return false;
    else if (!quote && (text[at] == '"' || text[at] == '\''))
      quote = text[at];
  }
  return quote != 0;
}

llvm::StringRef verbOf(llvm::StringRef body) {
  return body.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '-'; });
}

/// Prose may start with "culift:" too. A near miss of a verb, or another linter's, is meant as an order.
bool isOrder(llvm::StringRef verb) {
  const std::string word = verb.split('-').first.lower();
  return llvm::StringRef(word).edit_distance("ignore") <= 2 ||
         llvm::is_contained({"disable", "enable", "off", "noqa", "nolint", "suppress"}, word);
}

/// `version` is that of the syntax: "culift:" is short for "culift/1:".
void readBody(Directive &directive, llvm::StringRef version, llvm::StringRef body) {
  if (!version.empty() && version != "/1") {
    directive.mistake =
        fmt::format("this culift reads version 1 of these comments, not {}", version.drop_front().str());
    return;
  }
  const llvm::StringRef verb = verbOf(body);
  const auto known = std::ranges::find(kVerbs, std::string_view(verb));
  if (known == kVerbs.end()) {
    directive.mistake =
        fmt::format("'{}' is not one of {}{}", verb.str(), fmt::join(kVerbs, ", "), didYouMean(verb, kVerbs));
    return;
  }
  directive.kind = static_cast<Directive::Kind>(known - kVerbs.begin());
  llvm::StringRef rest = body.drop_front(verb.size());
  // Were "ignore=rule" or "ignore(rule)" read as a reason, it would silence every rule.
  if (rest.starts_with("=") || rest.starts_with("(") || rest.starts_with(":"))
    directive.mistake = fmt::format("rules are named in brackets, as in {}[removed-api]", verb.str());
  if (rest = rest.ltrim(); !rest.consume_front("[")) {
    directive.firstWordOfReason = verbOf(rest);
    return;
  }
  llvm::SmallVector<llvm::StringRef> rules;
  llvm::SplitString(rest.split(']').first, rules, ", \t");
  directive.rules.assign(rules.begin(), rules.end());
  if (!rest.contains(']'))
    directive.mistake = "its '[' has no ']'";
  else if (rules.empty())
    directive.mistake = "its brackets name no rule";
}

class CommentFinder {
public:
  CommentFinder(const Files &files, Path file) : files_(files), file_(file) {
    if (!isBuildFile(file))
      for (const Token &token : tokensIn(files, Span::whole(file), Comments::Keep))
        if (token.kind == Token::Kind::Comment)
          cComments_.push_back(token.span);
  }

  /// Nothing unless `mark` on `line` opens a comment or stands in one.
  std::optional<Directive> directiveAt(Span mark, Span line) const {
    const std::string_view opening = files_.text(mark);
    if (opening.starts_with('/') || opening.starts_with('*'))
      return inCComment(mark, line);
    if (isSourceFile(file_) || endsInsideQuotes(files_.text(Span::between(file_, line.offset, mark.offset))))
      return std::nullopt;
    const Span rest = Span::between(file_, mark.offset, line.end());
    const std::string_view closing = opening == "<!--" ? "-->" : opening == "#[[" ? "]]" : "";
    if (closing.empty())
      return Directive{.span = rest};
    const size_t close = files_.text(rest).find(closing);
    if (close == std::string_view::npos)
      return Directive{.span = rest, .sharesBlock = true};
    return Directive{.span = Span::between(file_, mark.offset, mark.offset + close + closing.size())};
  }

private:
  std::optional<Directive> inCComment(Span mark, Span line) const {
    const auto next = std::ranges::upper_bound(cComments_, mark.offset, {}, &Span::offset);
    if (next == cComments_.begin() || !std::prev(next)->contains(mark))
      return std::nullopt;
    const Span comment = *std::prev(next);
    if (files_.text(comment).starts_with("//"))
      return Directive{.span = Span::between(file_, mark.offset, line.end())};
    return Directive{.span = mark.through(comment), .sharesBlock = mark.offset != comment.offset};
  }

  const Files &files_;
  Path file_;
  std::vector<Span> cComments_;
};

} // namespace

std::vector<Directive> directivesIn(const Files &files, Path file) {
  static const llvm::Regex pattern("(//+!?|/?\\*+|@?#+|#\\[\\[|<!--)[ \t]*culift(/[0-9]+)?:[ \t]*");
  const std::string_view text = files.text(file);
  std::optional<CommentFinder> finder;
  std::vector<Directive> directives;
  for (size_t at = text.find(kName); at != std::string_view::npos;) {
    const Span line = lineAround(files, Span::between(file, at, at));
    llvm::SmallVector<llvm::StringRef> parts;
    for (llvm::StringRef rest = files.text(line); pattern.match(rest, &parts);) {
      rest = rest.drop_front(parts[0].end() - rest.begin());
      if (parts[2].empty() && !isOrder(verbOf(rest)))
        continue;
      if (!finder)
        finder.emplace(files, file);
      const Span mark = Span::between(file, parts[1].begin() - text.data(), parts[1].end() - text.data());
      if (std::optional<Directive> directive = finder->directiveAt(mark, line)) {
        readBody(directives.emplace_back(std::move(*directive)), parts[2], rest);
        break;
      }
    }
    at = text.find(kName, line.end());
  }
  return directives;
}

} // namespace culift
