#include "rules/rewrite/bracketed_items.h"

#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {

std::optional<BracketedItems> BracketedItems::of(const BuildText &text, Span whole) {
  const llvm::StringRef name =
      llvm::StringRef(text.of(whole)).take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
  BracketedItems found(text, text.skipBlanks(whole.offset + name.size()));
  if (!llvm::StringRef("([{").contains(found.bracket()))
    return std::nullopt;

  int depth = 0;
  char quote = 0;
  bool isInItem = false;
  for (size_t at = found.open_ + 1; at < whole.end(); ++at) {
    const char letter = text[at];
    const size_t start = at;
    if (quote) {
      at += letter == '\\';
      quote = letter == quote ? '\0' : quote;
    } else if (letter == '#' || llvm::isSpace(letter) || letter == '\\' || (letter == ',' && depth == 0)) {
      at = letter == '#' ? std::min(text.all().find('\n', at), text.all().size()) : at;
      isInItem &= letter != ',';
      continue;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (depth += llvm::StringRef("([{").contains(letter) - llvm::StringRef(")]}").contains(letter); depth < 0) {
      return at + 1 == whole.end() ? std::optional(found) : std::nullopt;
    }
    if (!std::exchange(isInItem, true))
      found.items_.push_back(text.between(start, start));
    found.items_.back() = text.between(found.items_.back().offset, at + 1);
  }
  return std::nullopt;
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

Edit BracketedItems::append(std::span<const std::string> items) const {
  if (items_.empty())
    return {text_.between(open_ + 1, open_ + 1), llvm::join(items, ", ")};
  const Span last = items_.back();
  const std::string separator = text_.startsLine(last.offset) ? fmt::format(",{}{}", lineEndingAt(text_.files(), last),
                                                                            indentationAt(text_.files(), last))
                                                              : ", ";
  return {last.atEnd(), separator + llvm::join(items, separator)};
}

} // namespace culift
