#include "report/positions.h"
#include "report/report.h"
#include "text/characters.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr std::string_view kSpecialInMessage = "%\r\n";
constexpr std::string_view kSpecialInProperty = "%\r\n:,";

/// Text in which nothing can end the workflow command or start another.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  llvm::ListSeparator newline("%0A");
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    result += newline;
    for (const char letter : printable(line)) {
      if (special.find(letter) != std::string_view::npos)
        result += fmt::format("%{:02X}", letter);
      else
        result += letter;
    }
  }
  return result;
}

std::string propertiesOf(Positions &positions, const Finding &finding) {
  std::string properties =
      fmt::format("title=culift ({}),file={}", finding.rule, escaped(shownFile(finding.span), kSpecialInProperty));
  const Position start = positions.start(finding.span);
  if (!start.line)
    return properties;
  const Position end = positions.end(finding.span);
  properties += fmt::format(",line={},endLine={}", start.line, end.line);
  // GitHub takes columns only within one line.
  return start.line == end.line ? properties + fmt::format(",col={},endColumn={}", start.column, end.column)
                                : properties;
}

std::string messageOf(Positions &positions, const Finding &finding) {
  // The log shows nothing but the message, so the place is repeated there.
  std::string message = fmt::format("{}: {}", positions.place(finding.span), finding.message);
  for (const RelatedPlace &related : finding.related)
    message += fmt::format("\n{}: {}", positions.place(related.span), related.message);
  return message + remarksOn(finding);
}

} // namespace

void writeGitHub(llvm::raw_ostream &out, const Report &report) {
  Positions positions(report.files);
  for (const Finding &finding : report.findings)
    out << "::" << (finding.severity == Severity::Note ? "notice" : severityName(finding.severity)) << ' '
        << propertiesOf(positions, finding) << "::" << escaped(messageOf(positions, finding), kSpecialInMessage)
        << '\n';
  writeSummary(out, report);
}

} // namespace culift
