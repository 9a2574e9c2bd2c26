#include "cli/print_findings.h"

#include "report/report.h"

namespace culift {

Outcome printFindings(const Request &request, const Files &files, const std::vector<Finding> &findings) {
  const Report report{request.settings, files, findings};
  llvm::outs().enable_colors(llvm::outs().has_colors());
  (request.format == "json" ? writeJson : writeText)(llvm::outs(), report);
  const auto fails = [&](const Finding &finding) { return finding.severity >= request.failOn; };
  return std::ranges::any_of(findings, fails) ? Outcome::Problems : Outcome::Clean;
}

} // namespace culift
