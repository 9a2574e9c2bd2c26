#include "report/report.h"

#include <fmt/format.h>

namespace culift {

void Counts::add(const Finding &finding) {
  ++(finding.severity == Severity::Error ? errors : finding.severity == Severity::Warning ? warnings : notes);
  if (finding.fix)
    ++(finding.fix->isSafe() ? safeFixes : unsafeFixes);
}

Counts countFindings(std::span<const Finding> findings) {
  Counts counts;
  for (const Finding &finding : findings)
    counts.add(finding);
  return counts;
}

std::vector<std::pair<std::string_view, Counts>> countByRule(std::span<const Finding> findings) {
  std::map<std::string_view, Counts> byName;
  for (const Finding &finding : findings)
    byName[finding.rule].add(finding);
  std::vector<std::pair<std::string_view, Counts>> rows(byName.begin(), byName.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto &row) {
    return std::tuple(row.second.errors, row.second.warnings, row.second.notes);
  });
  return rows;
}

std::string_view safetyName(const Fix &fix) { return fix.isSafe() ? "safe" : "unsafe"; }

std::string remarksOn(const Finding &finding) {
  std::string remarks;
  if (!finding.when.isDefault())
    remarks += "\nwhen: " + describe(finding.when);
  if (finding.fix)
    remarks += fmt::format("\nfix ({}): {}", safetyName(*finding.fix), describe(*finding.fix));
  if (!finding.manual.empty())
    remarks += "\nmanual: " + finding.manual;
  return remarks;
}

std::string counted(size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

} // namespace culift
