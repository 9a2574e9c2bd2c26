#include "validate/relocation.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

bool startsPath(llvm::StringRef before) {
  // A quote opens a path only where one could start without it: "$bin"/app is not absolute.
  before = before.rtrim("\"'\\");
  if (!before.consume_back("-I") && !before.consume_back("-L"))
    before.consume_back("-o");
  return before.empty() || llvm::isSpace(before.back()) || llvm::StringRef("=:;,(<>[{").contains(before.back());
}

bool endsName(llvm::StringRef after) {
  return after.empty() || llvm::isSpace(after.front()) || llvm::StringRef("/\"'`:;,)>]\\").contains(after.front());
}

} // namespace

std::string relocate(std::string_view text, Path from, Path to) {
  const std::string &old = from.str();
  std::string result;
  size_t copied = 0;
  for (size_t at = text.find(old); at != std::string_view::npos; at = text.find(old, at + old.size())) {
    if (startsPath(text.substr(0, at)) && endsName(text.substr(at + old.size()))) {
      result.append(text.substr(copied, at - copied)).append(to.str());
      copied = at + old.size();
    }
  }
  return result.append(text.substr(copied));
}

} // namespace culift
