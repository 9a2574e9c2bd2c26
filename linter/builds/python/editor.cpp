#include "builds/python/editor.h"

#include "builds/edit/command_edits.h"
#include "builds/edit/statement_edits.h"
#include "builds/words.h"
#include "model/error.h"
#include "program/device_links.h"
#include "text/lines.h"

#include "builds/edit/toolkit_test.h"
#include "text/matches.h"
#include <llvm/ADT/StringExtras.h>

namespace culift::python {
namespace {

std::vector<Token> tokensOf(const Files &files, Path file) {
  // Only Python has tokens for indentation, and they do not matter here.
  return tokenize(TracedText::written(files.text(file), file, 0), Dialect::Meson);
}

int bracketStep(const Token &token) {
  return token.kind != Token::Kind::Operator
             ? 0
             : isOneOf(token.text.str(), {"(", "[", "{"}) - isOneOf(token.text.str(), {")", "]", "}"});
}

/// The tokens of the statement around `offset`.
std::span<const Token> statementAt(const BuildText &text, size_t offset) {
  const std::span<const Token> all = text.files().derived(text.between(0, 0).file, tokensOf);
  const auto isCode = [](const Token &each) {
    return each.kind != Token::Kind::Newline && each.kind != Token::Kind::End;
  };
  auto first =
      std::ranges::partition_point(all, [&](const Token &each) { return each.span && each.span.end() <= offset; });
  const auto last = std::find_if_not(first, all.end(), isCode);
  while (first != all.begin() && isCode(first[-1]))
    --first;
  return first != last && first->span.offset <= offset && offset < last[-1].span.end() ? std::span(first, last)
                                                                                       : std::span<const Token>();
}

class Syntax : public BuildSyntax {
public:
  explicit Syntax(Dialect dialect)
      : BuildSyntax({.stringPrefixes = "fr",
                     .wordSeparator = ",",
                     .hasListSyntax = true,
                     .emptyStatement = "pass",
                     .endsBlocksByIndentation = dialect == Dialect::Python}),
        isPython_(dialect == Dialect::Python) {}

  std::optional<Edits> chooseByToolkit(const BuildText &text, Span lines, const ToolkitTest &test,
                                       std::string_view older, std::string_view newer) const override {
    const llvm::StringRef code = llvm::StringRef(text.of(lines)).trim(), above = text.before(lines.offset);
    const auto isBalanced = [](llvm::StringRef part) {
      return part.count('(') + part.count('[') + part.count('{') == part.count(')') + part.count(']') + part.count('}');
    };
    if (!isPython_ || !isBalanced(above) || !isBalanced(code) ||
        !matches("^[A-Za-z_][^ (]*( *\\+?=|\\.[a-z]+\\()", code) || !matches("(^|\n)(import|from) torch", above))
      return std::nullopt;
    const std::string opening = fmt::format("if int(torch.version.cuda.split(\".\")[0]) < {}:", test.removed.major);
    Edits edits = {asBranches(text, lines, {opening, "else:", "", "    "}, older, newer)};
    if (!matches("(^|\n)import torch(\\.[a-z_.]+)?\r?\n", above)) {
      const size_t line = above.starts_with("from torch") ? 0 : above.find("\nfrom torch") + 1;
      edits.push_back({text.between(line, line), withLineEndingsAt(text.files(), lines, "import torch\n")});
    }
    return edits;
  }

  BuildText::Context contextAt(const BuildText &text, size_t offset) const override {
    const std::span<const Token> tokens = statementAt(text, offset);
    if (tokens.empty())
      return {text.between(offset, offset)};
    BuildText::Context context{tokens.front().span.through(tokens.back().span)};
    std::vector<size_t> brackets;
    for (const Token &token : tokens) {
      if (token.span.offset >= offset)
        break;
      if (bracketStep(token) > 0)
        brackets.push_back(token.span.offset);
      else if (bracketStep(token) < 0 && !brackets.empty())
        brackets.pop_back();
      const size_t quote = text.of(token.span).find_first_of("\"'");
      if (quote != std::string_view::npos && token.span.offset + quote < offset && offset < token.span.end())
        context.quote = text[token.span.offset + quote];
    }
    context.bracket = brackets.empty() ? std::string_view::npos : brackets.back();
    return context;
  }

  Span asListElement(const BuildText &text, Span item) const override {
    const Span quoted = text.withQuotes(item);
    return isElement(text, quoted) ? quoted : item;
  }

  std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas) const override {
    item = asListElement(text, item);
    const BuildText::Context context = text.contextAt(item.offset);
    // An empty string in a list would reach the compiler as an empty argument.
    const bool leavesEmptyArgument = text.withQuotes(item) != item && context.bracket != std::string_view::npos;
    if (context.quote ? leavesEmptyArgument : !isElement(text, item))
      return std::nullopt;
    return cutItem(text, item, commas);
  }

  std::optional<Edit> repeatAsStatement(const BuildText &text, Span item, std::string_view copy) const override {
    const BuildText::Context context = text.contextAt(item.offset);
    if (context.quote || !text.before(context.bracket).ends_with(".append"))
      return std::nullopt;
    return addLineAfter(text, context.statement,
                        fmt::format("{}{})", text.of(text.between(context.statement.offset, item.offset)), copy));
  }

  bool isIdle(std::string statement) const override {
    statement = withoutBlanksAndQuotes(std::move(statement));
    return BuildSyntax::isIdle(statement) ||
           matches(R"(^[][A-Za-z0-9_.]+\.(append\(\)|extend\(\[,?]\))$)", statement) ||
           matches(R"(^add_(project|global)_(link_)?arguments\((\[])?,?language:[a-z]+,?\)$)", statement);
  }
  bool opensCondition(std::string_view code) const override {
    return code.starts_with("if ") && (!isPython_ || code.ends_with(':'));
  }
  bool needsBody(std::string_view code) const override { return isPython_ && code.ends_with(':'); }

private:
  /// Whether `item` is a whole element of a list, or an argument that stands for one.
  bool isElement(const BuildText &text, Span item) const {
    const size_t bracket = text.contextAt(item.offset).bracket;
    const bool isList =
        text[bracket] == '[' || (text[bracket] == '(' && (!isPython_ || text.before(bracket).ends_with(".append")));
    return isList && (text.startsLine(item.offset) || isAnyOf(text[text.skipBlanksBack(item.offset) - 1], "[(,")) &&
           (text.endsLine(item.end()) || isAnyOf(text[text.skipBlanks(item.end())], ",])"));
  }

  bool isPython_;
};

} // namespace

const BuildSyntax &syntaxOf(Dialect dialect) {
  static const Syntax python(Dialect::Python), meson(Dialect::Meson);
  return dialect == Dialect::Python ? python : meson;
}

std::optional<BracketedItems> BracketedItems::of(const BuildText &text, Span whole) {
  BracketedItems found(text, whole);
  int depth = 0;
  bool isInItem = false;
  for (const Token &token : statementAt(text, whole.offset)) {
    if (!whole.contains(token.span) || (depth == 0 && (token.kind == Token::Kind::Name || token.text.str() == ".")))
      continue;
    const int outer = std::exchange(depth, depth + bracketStep(token));
    if (depth <= 0)
      return outer == 1 && token.span.end() == whole.end() ? std::optional(found) : std::nullopt;
    if (outer == 0 || (depth == 1 && text.of(token.span) == ","))
      isInItem = false;
    else if (std::exchange(isInItem, true))
      found.items_.back() = found.items_.back().through(token.span);
    else
      found.items_.push_back(token.span);
  }
  return std::nullopt;
}

std::optional<BracketedItems> BracketedItems::ofCall(const Files &files, const Step &step,
                                                     std::string_view calleePattern) {
  const std::optional<BuildText> text = BuildText::at(files, step, step.command.origin);
  if (!text || !matches(calleePattern, text->of(step.command.origin)))
    return std::nullopt;
  std::optional<BracketedItems> arguments = of(*text, step.command.origin);
  return arguments && !arguments->hasItemLike(R"(^(\*|kwargs *:))") ? arguments : std::nullopt;
}

bool BracketedItems::hasItemLike(std::string_view pattern) const {
  return llvm::any_of(items_, [&](Span item) { return matches(pattern, text_.of(item)); });
}

Span BracketedItems::valueOf(std::string_view name) const {
  const std::string pattern = fmt::format(R"(^["']?{}["']?[[:space:]]*[:=][[:space:]]*)", name);
  for (const Span item : items_)
    if (std::vector<std::string> groups; matches(pattern, text_.of(item), &groups))
      return text_.between(item.offset + groups[0].size(), item.end());
  return {};
}

std::vector<std::string> BracketedItems::quoted(std::vector<std::string> words) const {
  const size_t first = text_.of(whole_).find_first_of("\"'");
  const char quote = first == std::string_view::npos ? '\'' : text_.of(whole_)[first];
  for (std::string &word : words)
    word = fmt::format("{0}{1}{0}", quote, word);
  return words;
}

Edit BracketedItems::append(std::span<const std::string> items) const {
  if (items_.empty())
    return {text_.between(whole_.end() - 1, whole_.end() - 1), llvm::join(items, ", ")};
  const Span last = items_.back();
  const std::string separator = text_.startsLine(last.offset) ? fmt::format(",{}{}", lineEndingAt(text_.files(), last),
                                                                            indentationAt(text_.files(), last))
                                                              : ", ";
  return {last.atEnd(), separator + llvm::join(items, separator)};
}

std::optional<Edit> appendToLiteral(const BuildText &text, Span list, std::span<const std::string> items) {
  const std::optional<BracketedItems> literal =
      text[list.offset] == '[' ? BracketedItems::of(text, list) : std::nullopt;
  if (!literal || literal->hasItemLike("[[:space:]]for[[:space:]]"))
    return std::nullopt;
  return literal->append(items);
}

std::optional<Edits> CallEditor::turnRdcOn(const Files &files, const Step &step) const {
  const std::optional<Edit> edit = turnRdcOnInCommand(files, step);
  return asEdits(edit ? edit : addCompileFlag(files, step, "-rdc=true"));
}

std::optional<Edit> CallEditor::addNvccOption(const Files &files, const Step &step, const std::string &option) const {
  if (!step.codeRequests.empty())
    return BuildEditor::addNvccOption(files, step, option);
  for (const Option &each : llvm::reverse(step.options))
    if (std::optional<Edit> edit = addAfterOption(files, step, each, {option}))
      return edit;
  return addCompileFlag(files, step, option);
}

std::optional<llvm::Expected<Edits>> CallEditor::declareDeviceLink(const Files &files, const Link &link,
                                                                   LinkItems objects) const {
  if (!differInArchitectures(objects))
    if (std::optional<Edits> edits = addDeviceLink(files, *link.step, *objects.front()->madeBy))
      return std::move(*edits);
  return failure("'{}' cannot be given a device link for the architectures of its objects", nameOf(link));
}

} // namespace culift::python
