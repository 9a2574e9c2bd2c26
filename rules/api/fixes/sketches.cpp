#include "rules/api/fixes/sketches.h"

#include "knowledge/embedded.h"
#include "text/placeholders.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace culift {
namespace {

std::string onOneLine(llvm::StringRef code) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(code, words);
  return llvm::join(words, " ");
}

} // namespace

std::string sketchFor(std::string_view section, std::string_view function, const std::vector<std::string> &arguments) {
  const llvm::StringRef all = embeddedFile("rules/api/assets/sketches.txt");
  const auto [heading, body] = all.split("\n== " + std::string(section) + ":").second.split("\n== ").first.split('\n');

  const llvm::StringRef letter = llvm::StringRef(function).substr(std::string_view("cusparse").size(), 1);
  Placeholders values = {{"letter", letter.str()},
                         {"type", llvm::StringSwitch<const char *>(letter)
                                      .Case("S", "CUDA_R_32F")
                                      .Case("C", "CUDA_C_32F")
                                      .Case("Z", "CUDA_C_64F")
                                      .Default("CUDA_R_64F")}};
  llvm::SmallVector<llvm::StringRef> parameters;
  llvm::SplitString(heading, parameters);
  for (const auto &[index, parameter] : llvm::enumerate(parameters)) {
    const bool isKnown = arguments.size() == parameters.size() && !arguments[index].empty();
    values[parameter.str()] = isKnown ? onOneLine(arguments[index]) : parameter.str();
  }
  return fillPlaceholders(body.rtrim(), values);
}

} // namespace culift
