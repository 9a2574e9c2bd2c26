#include "cli/analysis.h"
#include "cli/print_findings.h"
#include "cli/write_baseline.h"
#include "model/error.h"
#include "text/characters.h"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

struct CheckFlags {
  ProjectFlags project;
  std::string writeBaseline;
  bool statistics = false;
  bool timings = false;
};

llvm::Expected<Outcome> check(const CheckFlags &flags) {
  const bool writesBaseline = !flags.writeBaseline.empty();
  llvm::Expected<Request> request =
      makeRequest(flags.project, writesBaseline ? BaselineUse::Replace : BaselineUse::Read);
  if (!request)
    return request.takeError();
  if (flags.statistics && request->format != "text" && request->format != "json")
    return failure("--statistics needs --format text or json");
  if (writesBaseline)
    return writeBaseline(*request, Path(flags.writeBaseline));

  // Never freed, since the process ends here and that would take a twentieth of the run.
  const Files &files = *new Files;
  llvm::BuryPointer(&files);
  Analysis &analysis = *new Analysis(analyze(*request, files));
  llvm::BuryPointer(&analysis);
  if (!analysis.whyFailed.empty())
    return failure("{}", analysis.whyFailed);
  if (analysis.foundNothingToRead)
    llvm::errs() << "culift: found no source or build file in '" << printable(request->settings.root.str()) << "'\n";
  const Outcome outcome = flags.statistics ? printStatistics(*request, files, analysis.findings, analysis.unlisted)
                                           : printFindings(*request, files, analysis.findings, {}, analysis.unlisted);
  if (flags.timings) {
    llvm::outs().flush();
    analysis.timings.lap("print");
    analysis.timings.write(llvm::errs());
  }
  return outcome;
}

} // namespace

Subcommand checkCommand() {
  const auto flags = std::make_shared<CheckFlags>();
  std::vector<Flag> all = flags->project.flags();
  all.push_back(
      {"--write-baseline", "FILE", "Record today's findings in this file, and report none", &flags->writeBaseline});
  all.push_back({"--statistics", "", "Count the findings of each rule", &flags->statistics});
  all.push_back({"--timings", "", "Show on standard error where the time went", &flags->timings});
  return {"check", "Report what the upgrade breaks", all, [flags] { return check(*flags); }};
}

} // namespace culift
