#include "builds/msbuild/xml.h"

#include "builds/words.h"

#include <llvm/ADT/StringRef.h>

namespace culift::msbuild {

namespace {

class Parser {
public:
  Parser(std::string_view text, Path file) : text_(text), rest_(text), file_(file) {}

  std::optional<Element> parse() {
    std::vector<Element> open(1);
    while (!rest_.empty()) {
      open.back().text += decoded(take(rest_.find('<')));
      if (rest_.empty() || skipped("<!--", "-->") || skipped("<?", "?>") || skipped("<![CDATA[", "]]>") ||
          skipped("<!", ">"))
        continue;
      const bool isEnd = rest_.consume_front("</");
      if (isEnd ? open.size() == 1 || take(rest_.find('>')).rtrim() != open.back().name
                : !startTag(open.emplace_back()))
        return std::nullopt;
      const bool closes = isEnd || rest_.consume_front("/");
      if (!rest_.consume_front(">") || open.size() > kDeepestElement)
        return std::nullopt;
      if (closes) {
        open[open.size() - 2].children.push_back(std::move(open.back()));
        open.pop_back();
      }
    }
    if (open.size() != 1 || open[0].children.size() != 1)
      return std::nullopt;
    return std::move(open[0].children[0]);
  }

private:
  size_t offsetOf(llvm::StringRef part) const { return part.data() - text_.data(); }

  llvm::StringRef take(size_t length) {
    const llvm::StringRef taken = rest_.take_front(length);
    rest_ = rest_.drop_front(taken.size());
    return taken;
  }

  bool skipped(llvm::StringRef opening, llvm::StringRef closing) {
    if (!rest_.consume_front(opening))
      return false;
    take(rest_.find(closing));
    rest_.consume_front(closing);
    return true;
  }

  TracedText decoded(llvm::StringRef part) const {
    TracedText text = TracedText::written(part, file_, offsetOf(part));
    if (part.contains('&'))
      for (const auto &[entity, character] :
           {std::pair{"&quot;", "\""}, {"&apos;", "'"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}})
        text = replaceAll(text, entity, TracedText(character));
    return text;
  }

  /// Up to the "/>" or ">".
  bool startTag(Element &element) {
    const size_t start = offsetOf(take(1));
    element.name = take(rest_.find_first_of(" \t\r\n/>")).str();
    while (!(rest_ = rest_.ltrim()).empty() && rest_[0] != '/' && rest_[0] != '>') {
      const llvm::StringRef name = take(rest_.find('=')).rtrim();
      rest_ = rest_.ltrim("= \t\r\n");
      const llvm::StringRef quote = take(1);
      if (quote != "\"" && quote != "'")
        return false;
      element.attributes[name.str()] = decoded(take(rest_.find(quote)));
      take(1);
    }
    element.span = Span::between(file_, start, offsetOf(rest_));
    return !element.name.empty();
  }

  std::string_view text_;
  llvm::StringRef rest_;
  Path file_;
};

} // namespace

std::optional<Element> parseXml(std::string_view text, Path file) { return Parser(text, file).parse(); }

} // namespace culift::msbuild
