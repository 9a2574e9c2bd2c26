#include "builds/cmake/language/values.h"

#include <algorithm>
#include <cstdlib>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

bool isAnyOf(llvm::StringRef text, std::initializer_list<llvm::StringRef> spellings) {
  return llvm::any_of(spellings, [&](llvm::StringRef spelling) { return text.equals_insensitive(spelling); });
}

} // namespace

Words splitList(const TracedText &list, Empties empties) {
  const std::string &text = list.str();
  Words items;
  if (text.empty())
    return items;
  TracedText item;
  size_t start = 0;
  const auto finishItem = [&](size_t end) {
    item.appendPart(list, start, end - start);
    if (!item.empty() || empties == Empties::Keep)
      items.push_back(std::exchange(item, {}));
    start = end + 1;
  };
  int brackets = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && text[at + 1] == ';') {
      item.appendPart(list, start, at - start);
      start = ++at;
    } else if (text[at] == ';' && brackets == 0) {
      finishItem(at);
    } else {
      brackets += (text[at] == '[') - (text[at] == ']');
    }
  }
  finishItem(text.size());
  return items;
}

void appendToList(TracedText &list, const TracedText &more) {
  if (!list.empty() && !more.empty())
    list += ";";
  list += more;
}

bool isOpaque(const TracedText &text) {
  return !text.empty() && text.str().find_first_not_of(TracedText::kUnknown) == std::string::npos;
}

Truth truthOf(const TracedText &value) { return isOpaque(value) ? Truth() : !isFalseConstant(value.str()); }

bool isTrueConstant(std::string_view text) { return isAnyOf(text, {"1", "ON", "YES", "TRUE", "Y"}); }

bool isFalseConstant(std::string_view text) {
  return isAnyOf(text, {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"}) || text == "NOTFOUND" ||
         text.ends_with("-NOTFOUND");
}

std::optional<std::string> environmentName(std::string_view text) {
  llvm::StringRef name = text;
  return name.consume_front("ENV{") && name.consume_back("}") ? std::optional(name.str()) : std::nullopt;
}

Keywords::Keywords(Values arguments, std::initializer_list<std::string_view> keywords) {
  Words *group = &groups_[""];
  for (const TracedText &argument : arguments) {
    if (const auto *keyword = llvm::find(keywords, argument.str()); keyword != keywords.end())
      group = &groups_[*keyword];
    else
      group->push_back(argument);
  }
}

const Words &Keywords::operator[](std::string_view keyword) const {
  static const Words none;
  const auto found = groups_.find(keyword);
  return found == groups_.end() ? none : found->second;
}

TracedText Keywords::first(std::string_view keyword) const {
  const Words &group = (*this)[keyword];
  return group.empty() ? TracedText() : group.front();
}

} // namespace culift::cmake
