#include "report/report.h"
#include "report/style.h"

#include <set>

#include "text/characters.h"
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

void writeCounts(llvm::raw_ostream &out, const Report &report, const Counts &counts) {
  if (counts.total() == 0) {
    out << Styled{report.unlisted.partlyRead ? kBold : kBoldGreen, "no findings"};
    return;
  }
  llvm::ListSeparator comma;
  for (const auto &[count, severity] :
       {std::pair(counts.errors, Severity::Error), std::pair(counts.warnings, Severity::Warning),
        std::pair(counts.notes, Severity::Note)})
    if (count)
      out << comma << Styled{styleOf(severity), counted(count, severityName(severity))};
  std::set<Path> files;
  for (const Finding &finding : report.findings)
    files.insert(finding.span.file);
  out << " in " << counted(files.size(), "file");
}

void writeFixAdvice(llvm::raw_ostream &out, const Counts &counts) {
  if (counts.safeFixes && counts.unsafeFixes)
    out << fmt::format("'culift fix' repairs {}, and {} more with --unsafe.\n", counts.safeFixes, counts.unsafeFixes);
  else if (counts.safeFixes)
    out << fmt::format("'culift fix' repairs {}.\n", counts.safeFixes);
  else if (counts.unsafeFixes)
    out << fmt::format("'culift fix --unsafe' repairs {}.\n", counts.unsafeFixes);
}

} // namespace

void writeSummary(llvm::raw_ostream &out, const Report &report) {
  const Counts counts = countFindings(report.findings);
  out << Styled{kBold, fmt::format("CUDA {}:", report.settings.to.str())} << ' ';
  writeCounts(out, report, counts);
  if (report.unlisted.partlyRead)
    out << "; " << counted(report.unlisted.partlyRead, "file") << " not fully read";
  if (report.unlisted.suppressed)
    out << "; " << report.unlisted.suppressed << " suppressed";
  if (report.unlisted.baselined)
    out << "; " << report.unlisted.baselined << " in the baseline";
  out << ".\n";
  writeFixAdvice(out, counts);
  const Unlisted &run = report.unlisted;
  out << Styled{kFaint,
                fmt::format("Read {} and {}{}.", counted(run.sources, "source"), counted(run.buildFiles, "build file"),
                            run.config.empty() ? "" : ", under " + printable(run.config.shown()))}
      << '\n';
  for (const std::string &remark : run.remarks)
    out << printable(remark) << '\n';
}

void writeStatistics(llvm::raw_ostream &out, const Report &report) {
  if (const auto rows = countByRule(report.findings); !rows.empty()) {
    out << Styled{kBold, "errors  warnings  notes  safe fixes  unsafe fixes  rule"} << '\n';
    for (const auto &[rule, counts] : rows)
      out << fmt::format("{:6}  {:8}  {:5}  {:10}  {:12}  {}\n", counts.errors, counts.warnings, counts.notes,
                         counts.safeFixes, counts.unsafeFixes, rule);
    out << '\n';
  }
  writeSummary(out, report);
}

} // namespace culift
