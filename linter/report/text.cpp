#include "report/excerpts.h"
#include "report/report.h"
#include "report/style.h"
#include "text/characters.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

// One finding should fit a screen. The other formats hold everything.
constexpr size_t kMostRelatedSnippets = 3;
constexpr size_t kMostRelatedPlaces = 20;
constexpr size_t kMostChangedLines = 8;

size_t linesIn(llvm::ArrayRef<Change> changes) {
  size_t lines = 0;
  for (const Change &change : changes)
    lines += change.removed.size() + change.added.size();
  return lines;
}

class TextWriter {
public:
  TextWriter(llvm::raw_ostream &out, const Files &files) : out_(out), positions_(files) {}

  void write(const Finding &finding) {
    writeHeading(finding.span, finding.severity);
    out_ << Styled{kBold, printable(finding.message)} << ' ' << Styled{kFaint, "[" + finding.rule + "]"} << '\n';
    writeSnippet(finding.span, styleOf(finding.severity));
    writeRelated(finding.related);
    if (!finding.when.isDefault())
      writeRemark("when", kBold, describe(finding.when));
    if (finding.fix)
      writeFix(*finding.fix, finding.span);
    if (!finding.manual.empty())
      writeRemark("manual", kBold, finding.manual);
    out_ << '\n';
  }

private:
  void writeHeading(Span span, Severity severity) {
    out_ << Styled{kBold, printable(positions_.place(span)) + ":"} << ' '
         << Styled{styleOf(severity), fmt::format("{}:", severityName(severity))} << ' ';
  }

  void writeSnippet(Span span, Style style) {
    const std::optional<Snippet> snippet = snippetOf(positions_, span);
    if (!snippet)
      return;
    const std::string number = fmt::format("{:5} |", snippet->line);
    out_ << Styled{kFaint, number} << ' ' << snippet->before << snippet->marked << snippet->after << '\n';
    out_ << Styled{kFaint, fmt::format("{:>{}}", "|", number.size())};
    out_.indent(printedWidth(snippet->before) + 1)
        << Styled{style, fmt::format("{:~<{}}", "^", printedWidth(snippet->marked))} << '\n';
  }

  void writeRelated(const std::vector<RelatedPlace> &related) {
    for (const RelatedPlace &place : llvm::ArrayRef(related).take_front(kMostRelatedPlaces)) {
      writeHeading(place.span, Severity::Note);
      out_ << printable(place.message) << '\n';
      if (related.size() <= kMostRelatedSnippets)
        writeSnippet(place.span, styleOf(Severity::Note));
    }
    if (related.size() > kMostRelatedPlaces)
      writeOmission(counted(related.size() - kMostRelatedPlaces, "more place"), "--format json");
  }

  void writeRemark(std::string_view label, Style style, llvm::StringRef text) {
    out_ << "  " << Styled{style, fmt::format("{}:", label)} << ' ';
    llvm::ListSeparator newline("\n    ");
    for (const llvm::StringRef line : llvm::split(text.rtrim(), '\n'))
      out_ << newline << printable(line.rtrim());
    out_ << '\n';
  }

  void writeFix(const Fix &fix, Span place) {
    writeRemark(fmt::format("fix ({})", safetyName(fix)), fix.isSafe() ? kBoldGreen : kBoldYellow, describe(fix));
    std::vector<Change> changes = changesOf(positions_, fix);
    const size_t allLines = linesIn(changes);
    if (allLines > kMostChangedLines) {
      const size_t line = positions_.start(place).line;
      std::erase_if(changes, [&](const Change &change) {
        return change.file != place.file || line < change.line || line >= change.line + change.removed.size() ||
               linesIn({change}) > kMostChangedLines;
      });
    }
    Path current = place.file;
    for (const Change &change : changes) {
      if (std::exchange(current, change.file) != change.file)
        out_ << "    " << Styled{kFaint, "in " + printable(change.file.shown())} << '\n';
      writeLines(change.line, '-', kRed, change.removed);
      writeLines(change.line, '+', kGreen, change.added);
    }
    if (const size_t omitted = allLines - linesIn(changes))
      writeOmission(counted(omitted, changes.empty() ? "changed line" : "more changed line"),
                    fix.isSafe() ? "culift fix --diff" : "culift fix --unsafe --diff");
  }

  void writeLines(size_t number, char sign, Style style, const std::vector<std::string> &lines) {
    for (const std::string &line : lines)
      out_ << Styled{kFaint, fmt::format("{:5} ", number++)} << Styled{style, fmt::format("{} {}", sign, line)} << '\n';
  }

  void writeOmission(std::string_view what, std::string_view remedy) {
    out_ << "    " << Styled{kFaint, fmt::format("({}: see {})", what, remedy)} << '\n';
  }

  llvm::raw_ostream &out_;
  Positions positions_;
};

} // namespace

void writeText(llvm::raw_ostream &out, const Report &report) {
  TextWriter writer(out, report.files);
  for (const Finding &finding : report.findings)
    writer.write(finding);
  writeSummary(out, report);
}

} // namespace culift
