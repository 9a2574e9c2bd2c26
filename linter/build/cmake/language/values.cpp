#include "build/cmake/language/values.h"

#include <algorithm>
#include <cstdlib>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

bool isAnyOf(llvm::StringRef text, std::initializer_list<llvm::StringRef> spellings) {
  return llvm::any_of(spellings, [&](llvm::StringRef spelling) { return text.equals_insensitive(spelling); });
}

TracedText withEachByte(const TracedText &text, char (*change)(char)) {
  TracedText result;
  for (const TracedText::Piece &piece : text.pieces()) {
    const TracedText part = text.substr(piece.start, piece.length);
    std::string changed = part.str();
    std::ranges::transform(changed, changed.begin(), change);
    result += changed == part.str() ? part : TracedText(changed, piece.origin);
  }
  return result;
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

std::optional<int64_t> integerOf(std::string_view text) {
  int64_t number = 0;
  return llvm::StringRef(text).getAsInteger(10, number) ? std::nullopt : std::optional(number);
}

std::strong_ordering compareVersions(const std::string &left, const std::string &right) {
  const auto takeComponent = [](const char *&text) {
    char *end = nullptr;
    const uint64_t number = std::strtoull(text, &end, 10);
    text = end + (*end == '.');
    return number;
  };
  for (const char *one = left.c_str(), *other = right.c_str(); llvm::isDigit(*one) || llvm::isDigit(*other);)
    if (const auto order = takeComponent(one) <=> takeComponent(other); std::is_neq(order))
      return order;
  return std::strong_ordering::equal;
}

bool isName(std::string_view text) {
  return !text.empty() && !llvm::isDigit(text[0]) &&
         llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

std::optional<std::string> environmentName(std::string_view text) {
  llvm::StringRef name = text;
  return name.consume_front("ENV{") && name.consume_back("}") ? std::optional(name.str()) : std::nullopt;
}

TracedText toUpper(const TracedText &text) { return withEachByte(text, llvm::toUpper); }
TracedText toLower(const TracedText &text) { return withEachByte(text, llvm::toLower); }

bool isHarmlessFlag(std::string_view flag) {
  const auto startsWith = [&](std::string_view prefix) { return flag.starts_with(prefix); };
  if (flag == "-m32" || flag.starts_with("-Wl,") || flag.starts_with("-fatbin") || flag.starts_with("-fvisibility"))
    return false;
  return flag == "-g" || flag == "-pthread" || flag == "-pedantic" ||
         llvm::any_of(std::initializer_list<std::string_view>{"-W", "-O", "-f", "-m"}, startsWith);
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
