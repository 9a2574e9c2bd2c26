#include "model/encoding.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Endian.h>

namespace culift {

std::string_view markOf(Encoding encoding) {
  constexpr std::array<std::string_view, 4> kMarks = {"", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"};
  return kMarks[static_cast<size_t>(encoding)];
}

Encoding decode(std::string &bytes) {
  if (const std::string_view mark = markOf(Encoding::MarkedUtf8); bytes.starts_with(mark)) {
    bytes.erase(0, mark.size());
    return Encoding::MarkedUtf8;
  }
  const llvm::ArrayRef<char> all(bytes.data(), bytes.size());
  std::string text;
  if (!llvm::hasUTF16ByteOrderMark(all) || !llvm::convertUTF16ToUTF8String(all, text))
    return Encoding::Plain;
  const bool isLittle = bytes.starts_with(markOf(Encoding::Utf16Little));
  bytes = std::move(text);
  return isLittle ? Encoding::Utf16Little : Encoding::Utf16Big;
}

std::string encode(std::string_view text, Encoding encoding) {
  llvm::SmallVector<llvm::UTF16> units;
  if (encoding < Encoding::Utf16Little || !llvm::convertUTF8ToUTF16String(text, units))
    return std::string(text);
  std::string bytes(2 * units.size(), '\0');
  for (const auto &[index, unit] : llvm::enumerate(units))
    llvm::support::endian::write16(
        &bytes[2 * index], unit, encoding == Encoding::Utf16Little ? llvm::endianness::little : llvm::endianness::big);
  return bytes;
}

} // namespace culift
