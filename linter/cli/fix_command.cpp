#include "cli/fixing.h"
#include "cli/print_findings.h"
#include "fix/diff.h"
#include "fix/project_writer.h"
#include "model/error.h"
#include "report/characters.h"

#include <fmt/ranges.h>

namespace culift {
namespace {

struct FixFlags {
  ProjectFlags project;
  bool unsafe = false;
  bool diff = false;
};

/// Standard output holds the patch alone, so that it can be piped.
llvm::Expected<Outcome> printPatch(const Request &request, bool unsafe) {
  const Path root = request.settings.root;
  if (llvm::Error error = checkNoWritePending(root))
    return error;
  const FixResult result = fixInMemory(request, {root, unsafe}).result;
  const Path here(".");
  const bool fromHere = llvm::all_of(result.changes, [&](const FileChange &each) { return each.file.isWithin(here); });
  llvm::outs() << patchOf(result.changes, fromHere ? here : root);
  llvm::outs().flush();
  writeFixes(llvm::errs(), result, "would fix");
  if (!fromHere)
    llvm::errs() << "Apply the patch in " << printable(root.shown()) << ".\n";

  // Nothing was written, so what the patch would fix is still there.
  const auto fails = [&](const Finding &finding) { return finding.severity >= request.failOn; };
  const auto failed = [&](const FixedFinding &fixed) { return fails(fixed.finding); };
  return llvm::any_of(result.left, fails) || llvm::any_of(result.fixed, failed) ? Outcome::Problems : Outcome::Clean;
}

llvm::Expected<Outcome> fix(const Request &request, const FixFlags &flags) {
  const Path root = request.settings.root;
  const ProjectWriter writer(
      root, [](const std::string &message) { llvm::errs() << "culift: " << printable(message) << '\n'; });
  if (llvm::Error error = writer.recover())
    return error;
  const FixedProject project = fixInMemory(request, {root, flags.unsafe, /*forWriting=*/true});
  const FixResult &result = project.result;
  if (llvm::Error error = writer.write(result.changes))
    return error;

  if (request.format == "text")
    writeFixes(llvm::outs(), result, "fixed");
  const Outcome outcome = printFindings(request, result.files, result.left);
  if (!result.unwritable.empty())
    return failure("some fixes were left out: {}", fmt::join(result.unwritable, "; "));
  return outcome;
}

} // namespace

Subcommand fixCommand() {
  const auto flags = std::make_shared<FixFlags>();
  std::vector<Flag> all = flags->project.flags();
  all.push_back({"--unsafe", "", "Also apply the fixes that rest on an assumption", &flags->unsafe});
  all.push_back({"--diff", "", "Print a patch and write nothing", &flags->diff});
  return {"fix", "Apply the safe fixes", all, [flags]() -> llvm::Expected<Outcome> {
            llvm::Expected<Request> request = makeRequest(flags->project);
            if (!request)
              return request.takeError();
            return flags->diff ? printPatch(*request, flags->unsafe) : fix(*request, *flags);
          }};
}

} // namespace culift
