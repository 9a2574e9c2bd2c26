#include "cli/print_findings.h"

#include "rules/rule.h"

#include <llvm/ADT/StringSwitch.h>

namespace culift {
namespace {

Outcome outcomeOf(const Request &request, const std::vector<Finding> &findings) {
  const auto fails = [&](const Finding &finding) { return finding.severity >= request.failOn; };
  return std::ranges::any_of(findings, fails) ? Outcome::Problems : Outcome::Clean;
}

} // namespace

Outcome printFindings(const Request &request, const Files &files, const std::vector<Finding> &findings,
                      llvm::json::Object extra, const Unlisted &unlisted) {
  Report report{request.settings, files, findings, {}, unlisted, std::move(extra)};
  for (const Rule &rule : allRules())
    if (request.runs(rule.info.name))
      report.rules.push_back(rule.info);
  const auto write = llvm::StringSwitch<decltype(&writeText)>(request.format)
                         .Case("json", writeJson)
                         .Case("sarif", writeSarif)
                         .Case("github", writeGitHub)
                         .Case("html", writeHtml)
                         .Default(writeText);
  write(llvm::outs(), report);
  return outcomeOf(request, findings);
}

Outcome printStatistics(const Request &request, const Files &files, const std::vector<Finding> &findings,
                        const Unlisted &unlisted) {
  if (request.format != "text")
    return printFindings(request, files, findings, llvm::json::Object{{"statistics", statisticsAsJson(findings)}},
                         unlisted);
  writeStatistics(llvm::outs(), {request.settings, files, findings, {}, unlisted});
  return outcomeOf(request, findings);
}

} // namespace culift
