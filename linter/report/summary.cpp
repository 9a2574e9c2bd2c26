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

std::string firstFew(const std::set<std::string> &names) {
  constexpr size_t kMost = 3;
  const std::vector<std::string> shown(names.begin(),
                                       std::next(names.begin(), static_cast<int>(std::min(kMost, names.size()))));
  return printable(fmt::format("{}{}", fmt::join(shown, ", "), names.size() > kMost ? ", ..." : ""));
}

void writePlan(llvm::raw_ostream &out, const Report &report, const Counts &counts) {
  size_t manual = 0, unbuilt = 0;
  std::set<std::string> manualRules, unbuiltFiles;
  for (const Finding &finding : report.findings) {
    if (finding.severity == Severity::Error && finding.isUnbuilt) {
      ++unbuilt;
      unbuiltFiles.insert(finding.span.file.shown());
    }
    if (finding.severity != Severity::Note && !finding.fix) {
      ++manual;
      manualRules.insert(finding.rule);
    }
  }
  int number = 0;
  const auto step = [&](std::string_view what, const std::string &command) {
    out << (number == 0 ? "Next:\n" : "") << fmt::format("  {}. {}: ", number + 1, what)
        << Styled{kBold, printable("culift " + command)} << '\n';
    ++number;
  };
  if (counts.safeFixes)
    step(fmt::format("Repair {} automatically", counts.safeFixes), "fix" + report.arguments);
  if (counts.unsafeFixes)
    step(fmt::format("Review {} with an unsafe fix", counts.unsafeFixes), "fix --interactive" + report.arguments);
  if (manual)
    step(fmt::format("Mend {} by hand ({})", manual, firstFew(manualRules)), "check --all" + report.arguments);
  const llvm::json::Array *fixed = report.extra.getArray("fixed");
  if ((counts.errors || (fixed && !fixed->empty() && report.extra.getBoolean("written") == true)) &&
      !report.extra.get("verdict"))
    step("Build and run the result", "validate" + report.arguments);
  if (unbuilt)
    out << fmt::format("No build compiles the files with {} of the errors; --exclude leaves them out: {}\n", unbuilt,
                       firstFew(unbuiltFiles));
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

  const Unlisted &run = report.unlisted;
  out << Styled{kFaint,
                fmt::format("Read {} and {}{}.", counted(run.sources, "source"), counted(run.buildFiles, "build file"),
                            run.config.empty() ? "" : ", under " + printable(run.config.shown()))}
      << '\n';
  for (const std::string &remark : run.remarks)
    out << printable(remark) << '\n';
  writePlan(out, report, counts);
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
