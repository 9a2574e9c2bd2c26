#include "binary/linker_script.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

/// A bracket, a word or a quoted name. Empty at the end.
llvm::StringRef takeToken(llvm::StringRef &text) {
  constexpr llvm::StringRef kSeparators = " \t\r\n,;";
  for (text = text.ltrim(kSeparators); text.starts_with("/*"); text = text.ltrim(kSeparators))
    text = text.split("*/").second;
  llvm::StringRef token;
  if (text.consume_front("\"")) {
    std::tie(token, text) = text.split('"');
    return token;
  }
  token = text.take_front(std::max<size_t>(1, text.find_first_of(" \t\r\n,;()")));
  text = text.drop_front(token.size());
  return token;
}

} // namespace

std::vector<std::string> linkerScriptInputs(std::string_view text) {
  std::vector<std::string> inputs;
  llvm::StringRef rest = text;
  llvm::StringRef previous;
  int depth = 0;
  for (llvm::StringRef token = takeToken(rest); !token.empty(); previous = token, token = takeToken(rest)) {
    if (token == "(" && (depth > 0 || previous == "INPUT" || previous == "GROUP"))
      ++depth;
    else if (token == ")" && depth > 0)
      --depth;
    else if (depth > 0 && token != "AS_NEEDED")
      inputs.push_back(token.str());
  }
  return inputs;
}

} // namespace culift
