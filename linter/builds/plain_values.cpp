#include "builds/plain_values.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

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

TracedText toUpper(const TracedText &text) { return withEachByte(text, llvm::toUpper); }

TracedText toLower(const TracedText &text) { return withEachByte(text, llvm::toLower); }

bool isHarmlessFlag(std::string_view flag) {
  const auto startsWith = [&](std::string_view prefix) { return flag.starts_with(prefix); };
  if (flag == "-m32" || flag.starts_with("-Wl,") || flag.starts_with("-fatbin") || flag.starts_with("-fvisibility"))
    return false;
  return flag == "-g" || flag == "-pthread" || flag == "-pedantic" ||
         llvm::any_of(std::initializer_list<std::string_view>{"-W", "-O", "-f", "-m"}, startsWith);
}

} // namespace culift
