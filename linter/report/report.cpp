#include "report/report.h"

#include <fmt/format.h>

namespace culift {

void Counts::add(const Finding &finding) {
  ++(finding.severity == Severity::Error ? errors : finding.severity == Severity::Warning ? warnings : notes);
  if (finding.fix)
    ++(finding.fix->safety == Safety::Safe ? safeFixes : unsafeFixes);
}

Counts countFindings(std::span<const Finding> findings) {
  Counts counts;
  for (const Finding &finding : findings)
    counts.add(finding);
  return counts;
}

std::string_view severityName(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

std::string_view safetyName(Safety safety) { return safety == Safety::Safe ? "safe" : "unsafe"; }

std::string counted(size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

} // namespace culift
