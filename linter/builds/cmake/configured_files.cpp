#include "builds/cmake/configured_files.h"

#include "builds/cmake/commands/commands.h"

namespace culift::cmake {
namespace {

/// Including a header that is missing is how a source says that any macro may be defined.
constexpr std::string_view kUnknownMacros = "\n#include <unknown/until_configured.h>\n";

std::set<std::string_view> macrosIn(llvm::StringRef text) {
  std::set<std::string_view> macros;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("#define ") && !line.rtrim().ends_with(" 0"))
      macros.insert(llvm::getToken(line).first);
  return macros;
}

} // namespace

TracedText configuredSource(Interpreter &cmake, std::string_view source, bool atOnly) {
  std::string result;
  bool hasUnknown = false;
  for (const llvm::StringRef written : llvm::split(source, '\n')) {
    const bool hasVariable = written.find_first_of("@$") != llvm::StringRef::npos;
    std::string line = hasVariable ? configured(cmake, TracedText(written), atOnly).str() : written.str();
    llvm::StringRef rest = llvm::StringRef(line).ltrim();
    const bool isDirective = rest.consume_front("#");
    rest = rest.ltrim();
    if (isDirective && rest.consume_front("cmakedefine")) {
      const bool isNumber = rest.consume_front("01");
      const llvm::StringRef name = llvm::getToken(rest).first;
      const Truth isOn = truthOf(cmake.get(name));
      line = !isOn      ? TracedText::unknown().str()
             : isNumber ? fmt::format("#define {} {:d}", name.str(), *isOn)
             : *isOn    ? "#define " + rest.ltrim().str()
                        : "";
    }
    const bool isKnown = line.find_first_of({TracedText::kUnknown, '\n'}) == std::string::npos;
    hasUnknown |= !isKnown;
    result += (isKnown ? line : "") + "\n";
  }
  return TracedText(result + std::string(hasUnknown ? kUnknownMacros : ""));
}

void keepConfiguredFiles(const Interpreter &cmake, const Condition &condition, Generated &generated) {
  for (const auto &[file, source] : cmake.templates) {
    const TracedText &text = cmake.written.at(file);
    if (!text.isKnown())
      continue;
    const auto [first, isNew] = generated.files.try_emplace(file, GeneratedFile{source, text.str()});
    if (isNew || first->second.text == text.str())
      continue;
    const std::set<std::string_view> known = macrosIn(first->second.text);
    for (const std::string_view macro : macrosIn(text.str()))
      if (!known.contains(macro))
        generated.macros.try_emplace(std::string(macro), condition);
  }
}

} // namespace culift::cmake
