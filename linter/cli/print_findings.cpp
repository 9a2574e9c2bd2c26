#include "cli/print_findings.h"

#include "rules/rule.h"

#include "report/causes.h"
#include "text/characters.h"
#include <llvm/ADT/StringSwitch.h>

namespace culift {

Outcome outcomeOf(const Request &request, const std::vector<Finding> &findings) {
  if (llvm::any_of(findings, [&](const Finding &finding) { return finding.severity >= request.failOn; }))
    return Outcome::Problems;
  const auto unread = std::ranges::find_if(findings, &Finding::isUnread);
  if (unread == findings.end())
    return Outcome::Clean;
  llvm::outs().flush();
  llvm::errs() << "culift: " << printable(unread->span.file.shown())
               << " could not be read, so the check cannot pass; mend that, or exclude the file\n";
  return Outcome::Unread;
}

Outcome printFindings(const Request &request, const Files &files, const std::vector<Finding> &findings,
                      llvm::json::Object extra, const Unlisted &unlisted) {
  const std::vector<Finding> shown = request.showsAll ? findings : withNotesFolded(findings);
  Report report{request.settings, files, shown, {}, unlisted, std::move(extra), request.showsAll, request.arguments};
  for (const Rule &rule : allRules())
    if (request.runs(rule.info.name))
      report.rules.push_back(rule.info);
  const auto write = llvm::StringSwitch<decltype(&writeText)>(request.format)
                         .Case("concise", writeConcise)
                         .Case("gitlab", writeGitLab)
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
  writeStatistics(llvm::outs(),
                  {request.settings, files, findings, {}, unlisted, {}, request.showsAll, request.arguments});
  return outcomeOf(request, findings);
}

} // namespace culift
