#include "builds/capabilities.h"

#include "builds/plain_values.h"
#include "knowledge/table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {

namespace {

/// "61" from "6.1".
TracedText digitsOf(const TracedText &dotted) {
  std::string digits = dotted.str();
  std::erase(digits, '.');
  return digits == dotted.str() ? dotted : TracedText(digits, dotted.origin());
}

class Options {
public:
  void add(const TracedText &virtualNumber, std::string_view kind, const TracedText &number) {
    TracedText value = TracedText("arch=compute_") + virtualNumber;
    value += ",code=";
    value += kind;
    value += number;
    words.emplace_back("-gencode");
    words.push_back(std::move(value));
  }

  void addNamed(const TracedText &name, bool withPtx) {
    static const std::vector<Row> rows = readTable("architecture-names");
    const auto row = llvm::find_if(rows, [&](const Row &each) { return each["name"] == name.str(); });
    if (row == rows.end()) {
      const TracedText unknown = TracedText::unknown(name.isKnown() ? Span() : name.origin());
      return add(unknown, "sm_", unknown);
    }
    const auto traced = [&](std::string_view number) { return TracedText(number, name.origin()); };
    for (const std::string_view number : row->list("machine_code"))
      add(traced(number), "sm_", traced(number));
    if (withPtx || name.str() == "Common")
      add(traced((*row)["ptx"]), "compute_", traced((*row)["ptx"]));
  }

  /// "2.1(2.0)" is machine code for 2.1 from PTX for 2.0.
  void addNumbered(const TracedText &entry, bool withPtx) {
    const Words numbers = splitAt(entry, "()");
    const TracedText virtualNumber = digitsOf(numbers.back());
    add(virtualNumber, "sm_", digitsOf(numbers.front()));
    if (withPtx)
      add(virtualNumber, "compute_", virtualNumber);
  }

  Words words;
};

} // namespace

Words gencodeForCapabilities(const TracedText &list, bool namesBringPtx) {
  Options options;
  for (const TracedText &entry : splitAt(list, " \t\n;,")) {
    const size_t ptx = entry.str().rfind("+PTX");
    if (llvm::isDigit(entry.str()[0]))
      options.addNumbered(entry.substr(0, ptx), ptx != std::string::npos);
    else
      options.addNamed(entry.substr(0, ptx), namesBringPtx || ptx != std::string::npos);
  }
  return options.words;
}

Words architectureFlags(const TracedText &architectures, bool forLinkTimeOptimisation) {
  const bool isDefault = architectures.isKnown() && !architectures.origin() && integerOf(architectures.str());
  if (isDefault || isOneOf(toUpper(architectures).str(), {"0", "OFF", "NO", "FALSE"}) ||
      architectures.str().ends_with("NOTFOUND"))
    return {};
  Words words;
  for (const TracedText &entry : splitAt(architectures, "; ")) {
    if (!llvm::isDigit(entry.str()[0])) {
      words.push_back(entry.isKnown() ? TracedText("-arch=") + entry : TracedText("-gencode=") + entry);
      continue;
    }
    const TracedText number = entry.substr(0, entry.str().find('-'));
    Words code;
    if (!entry.str().ends_with("-real"))
      code.push_back(TracedText("compute_") + number);
    if (!entry.str().ends_with("-virtual"))
      code.push_back(TracedText(forLinkTimeOptimisation ? "lto_" : "sm_") + number);
    words.push_back(TracedText("-gencode=arch=compute_") + number + TracedText(",code=[") + join(code, ",") +
                    TracedText("]"));
  }
  return words;
}

} // namespace culift
