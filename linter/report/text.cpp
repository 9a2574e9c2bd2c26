#include "report/excerpts.h"
#include "report/report.h"
#include "report/style.h"
#include "text/characters.h"

#include "report/causes.h"
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <llvm/ADT/SetVector.h>

namespace culift {
namespace {

// One finding should fit a screen. The other formats hold everything.
constexpr size_t kMostRelatedSnippets = 3;
constexpr size_t kMostPlacesShown = 20;
constexpr size_t kMostChangedLines = 8;
/// A longer report is written more briefly.
constexpr size_t kMostLines = 45;
constexpr size_t kMostFurtherPlaces = 3;
constexpr size_t kMostNames = 6;

size_t linesIn(llvm::ArrayRef<Change> changes) {
  size_t lines = 0;
  for (const Change &change : changes)
    lines += change.removed.size() + change.added.size();
  return lines;
}

class TextWriter {
public:
  TextWriter(llvm::raw_ostream &out, const Files &files) : out_(out), positions_(files) {}

  void write(const Cause &cause) {
    const Finding &finding = *cause.front();
    writeTitle(finding);
    writeSnippet(finding.span, styleOf(finding.severity));
    writeRelated(finding.related);
    if (!finding.when.isDefault())
      writeRemark("when", kBold, describe(finding.when));
    if (finding.fix)
      writeFix(*finding.fix, finding.span);
    if (!finding.manual.empty())
      writeRemark("manual", kBold, finding.manual);
    writeFurtherPlaces(cause);
    out_ << '\n';
  }

  void writeBriefly(const Cause &cause) {
    const Finding &finding = *cause.front();
    writeTitle(finding);
    // Without its condition, a note reads like an error.
    if (finding.severity == Severity::Note && finding.fix && !finding.when.isDefault())
      writeRemark("when", kBold, describe(finding.when));
    else if (finding.fix && finding.severity != Severity::Note)
      writeRemark(fmt::format("fix ({})", safetyName(*finding.fix)), finding.fix->isSafe() ? kBoldGreen : kBoldYellow,
                  finding.fix->summary);
    else if (!finding.manual.empty() && finding.severity != Severity::Note)
      writeRemark("manual", kBold, llvm::StringRef(finding.manual).split('\n').first);
    writeFurtherPlaces(cause);
  }

  void writeTitle(const Finding &finding) {
    writeHeading(finding.span, finding.severity);
    out_ << Styled{kBold, printable(finding.message)} << ' ' << Styled{kFaint, "[" + finding.rule + "]"} << '\n';
  }

  void writeForReview(const Finding &finding) {
    writeTitle(finding);
    writeRemark("fix (unsafe)", kBoldYellow, finding.fix->summary);
    for (const std::string &assumption : finding.fix->assumptions)
      writeRemark("assumes that", kBold, assumption);
    for (const Change &change : changesOf(positions_, *finding.fix)) {
      if (!positions_.files().isFile(change.file)) {
        writeRemark("new file", kBold,
                    fmt::format("{}, {}", change.file.shown(), counted(change.added.size(), "line")));
        continue;
      }
      out_ << "  " << Styled{kFaint, "in " + printable(change.file.shown())} << '\n';
      writeLines(change.line, '-', kRed, change.removed);
      writeLines(change.line, '+', kGreen, change.added);
    }
  }

private:
  void writeFurtherPlaces(const Cause &cause) {
    if (cause.size() == 1)
      return;
    std::vector<std::string> places;
    for (const Finding *other : llvm::ArrayRef(cause).drop_front().take_front(kMostFurtherPlaces))
      places.push_back(positions_.place(other->span));
    if (cause.size() > places.size() + 1)
      places.emplace_back("...");
    llvm::SetVector<llvm::StringRef> names;
    for (const Finding *each : cause)
      if (!each->subject.empty() && each->subject != cause.front()->subject && !llvm::is_contained(each->subject, ' '))
        names.insert(each->subject);
    const std::string named =
        names.empty() ? ""
                      : fmt::format(" (also for {}{})", llvm::join(names.getArrayRef().take_front(kMostNames), ", "),
                                    names.size() > kMostNames ? ", ..." : "");
    writeRemark(counted(cause.size() - 1, "more place"), kBold, llvm::join(places, ", ") + named);
  }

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
    for (const RelatedPlace &place : llvm::ArrayRef(related).take_front(kMostPlacesShown)) {
      writeHeading(place.span, Severity::Note);
      out_ << printable(place.message) << '\n';
      if (related.size() <= kMostRelatedSnippets)
        writeSnippet(place.span, styleOf(Severity::Note));
    }
    if (related.size() > kMostPlacesShown)
      writeOmission(counted(related.size() - kMostPlacesShown, "more place"), "--format json");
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
  const auto fits = [&](const std::vector<Cause> &causes, void (TextWriter::*write)(const Cause &)) {
    std::string text;
    llvm::raw_string_ostream trial(text);
    TextWriter writer(trial, report.files);
    for (const Cause &cause : llvm::ArrayRef(causes).take_front(kMostLines))
      (writer.*write)(cause);
    return causes.size() <= 1 || std::cmp_less(llvm::count(text, '\n'), kMostLines);
  };
  TextWriter writer(out, report.files);
  std::vector<Cause> causes = causesOf(report.findings);
  if (report.showsAll) {
    for (const Finding &finding : report.findings)
      writer.write({&finding});
  } else if (fits(causes, &TextWriter::write)) {
    for (const Cause &cause : causes)
      writer.write(cause);
  } else {
    if (!fits(causes, &TextWriter::writeBriefly))
      causes = causesOf(report.findings, Grouping::ByRule);
    std::ranges::stable_sort(causes, std::greater(), [](const Cause &cause) { return cause.front()->severity; });
    for (const Cause &cause : causes)
      writer.writeBriefly(cause);
    out << Styled{kFaint, "(--all shows each place with its code and its fix)"} << "\n\n";
  }
  writeSummary(out, report);
}

void writeConcise(llvm::raw_ostream &out, const Report &report) {
  TextWriter writer(out, report.files);
  for (const Finding &finding : report.findings)
    writer.writeTitle(finding);
}

void writeForReview(llvm::raw_ostream &out, const Files &files, const Finding &finding) {
  TextWriter(out, files).writeForReview(finding);
}

} // namespace culift
