#include "binary/ptx.h"

#include "binary/release_text.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

using llvm::StringRef;

void skipBlanksAndComments(StringRef &text) {
  for (text = text.ltrim(); text.starts_with("//") || text.starts_with("/*"); text = text.ltrim())
    text = text.split(text.starts_with("//") ? "\n" : "*/").second;
}

StringRef takeWord(StringRef &text) {
  skipBlanksAndComments(text);
  const StringRef word = text.take_while([](char c) { return llvm::isAlnum(c) || StringRef("_$.%").contains(c); });
  text = text.drop_front(word.size());
  return word;
}

/// Reads ".extern .func (.param .b32 result) name" and the like, and leaves every other directive alone.
void readDeclaration(StringRef text, DeviceCode &code) {
  constexpr size_t kLongestDeclaration = 16384;
  text = text.take_front(kLongestDeclaration);
  StringRef word = takeWord(text);
  const bool isExtern = word == ".extern";
  const bool isVisible = word == ".visible";
  if (isExtern || isVisible || word == ".weak")
    word = takeWord(text);
  const bool isKernel = word == ".entry";
  if (!isKernel && word != ".func" && word != ".global" && word != ".const")
    return;
  do {
    if (text.ltrim().starts_with("("))
      text = text.split(')').second;
    word = takeWord(text);
  } while (word.starts_with(".") || (!word.empty() && llvm::isDigit(word.front())));
  if (word.empty())
    return;
  if (isExtern)
    code.undefined.push_back(word.str());
  else if (isKernel)
    code.kernels.push_back(word.str());
  else if (isVisible)
    code.defined.push_back(word.str());
}

} // namespace

std::optional<DeviceCode> readPtx(std::string_view text) {
  StringRef rest = text;
  if (takeWord(rest) != ".version")
    return std::nullopt;
  const std::string_view opening = text.substr(0, text.size() - rest.size());
  const std::optional<Version> isa = Version::parse(takeWord(rest));
  if (!isa || takeWord(rest) != ".target")
    return std::nullopt;
  StringRef target = takeWord(rest);
  uint16_t architecture = 0;
  if (!(target.consume_front("sm_") || target.consume_front("compute_")) || target.consumeInteger(10, architecture))
    return std::nullopt;

  DeviceCode code;
  code.images.push_back({DeviceImage::Kind::Ptx, architecture, target.str(), *isa});
  code.release = findReleaseMark(opening);
  code.symbolsRead = true;
  for (; !rest.empty(); rest = rest.split('\n').second) {
    rest = rest.ltrim();
    if (rest.starts_with("."))
      readDeclaration(rest, code);
  }
  return code;
}

} // namespace culift
