#include "text/characters.h"

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

namespace culift {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<llvm::UTF32> code;
};

Character takeCharacter(std::string_view &text) {
  const auto *begin = reinterpret_cast<const llvm::UTF8 *>(text.data());
  const llvm::UTF8 *next = begin;
  llvm::UTF32 code = 0;
  const bool valid =
      llvm::convertUTF8Sequence(&next, begin + text.size(), &code, llvm::strictConversion) == llvm::conversionOK;
  const Character character{text.substr(0, valid ? next - begin : 1), valid ? std::optional(code) : std::nullopt};
  text.remove_prefix(character.bytes.size());
  return character;
}

} // namespace

size_t characterCount(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count)
    takeCharacter(text);
  return count;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [bytes, code] = takeCharacter(text);
    if (!code)
      shown += fmt::format("<{:02X}>", static_cast<unsigned char>(bytes.front()));
    else if (*code == '\t')
      shown += "    ";
    else if ((*code >= ' ' && *code <= '~') || llvm::sys::unicode::isPrintable(static_cast<int>(*code)))
      shown += bytes;
    else
      shown += fmt::format("<U+{:04X}>", *code);
  }
  return shown;
}

size_t printedWidth(std::string_view text) { return std::max(llvm::sys::unicode::columnWidthUTF8(printable(text)), 0); }

std::string validUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

} // namespace culift
