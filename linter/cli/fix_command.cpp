#include "cli/validating.h"
#include "fix/diff.h"
#include "fix/project_writer.h"
#include "model/error.h"
#include "text/characters.h"

#include "cli/print_findings.h"
#include "cli/review.h"
#include "fix/replacements.h"
#include "text/shell_quoting.h"
#include <fmt/ranges.h>

namespace culift {
namespace {

struct FixFlags {
  ProjectFlags project;
  ValidationFlags validation;
  bool unsafe = false;
  bool diff = false;
  bool validate = false;
  bool interactive = false;
  std::string accept, exportFile;
};

llvm::Error exportFixes(const FixResult &result, Path file) {
  llvm::Expected<std::string> yaml = replacementsOf(result.changes);
  if (!yaml)
    return yaml.takeError();
  if (const Files files; !files.text(file).empty() && !llvm::StringRef(files.text(file)).contains("\nMainSourceFile:"))
    return failure("{} holds something else, so it is not overwritten", file.shown());
  for (const FileChange &change : result.changes)
    if (!change.before)
      llvm::errs() << "clang-apply-replacements makes no files, so first run: touch "
                   << printable(shellQuoted(change.file.shown())) << '\n';
  return llvm::writeToOutput(file.str(), [&](llvm::raw_ostream &out) {
    out << *yaml;
    return llvm::Error::success();
  });
}

/// Standard output holds the patch alone, so that it can be piped.
llvm::Expected<Outcome> printPatch(const Request &request, const FixFlags &flags) {
  const Path root = request.settings.root;
  if (llvm::Error error = checkNoWritePending(root))
    return error;
  const FixedProject project = fixInMemory(request, {.root = root, .unsafe = flags.unsafe, .forPatch = true});
  if (!project.analysis.whyFailed.empty())
    return failure("{}", project.analysis.whyFailed);
  const FixResult &result = project.result;
  const Path here(".");
  const bool fromHere = llvm::all_of(result.changes, [&](const FileChange &each) { return each.file.isWithin(here); });
  if (llvm::Error error =
          flags.exportFile.empty() ? llvm::Error::success() : exportFixes(result, Path(flags.exportFile)))
    return error;
  if (flags.diff)
    llvm::outs() << patchOf(result.changes, fromHere ? here : root);
  llvm::outs().flush();
  writeFixes(llvm::errs(), result, "would fix");
  if (flags.diff && !fromHere)
    llvm::errs() << "Apply the patch in " << printable(root.shown()) << ".\n";

  if (!result.left.empty()) {
    llvm::errs() << (result.changes.empty() ? "There is no patch. Left:\n" : "Left after the patch:\n");
    writeStatistics(llvm::errs(), {request.settings,
                                   result.files,
                                   result.left,
                                   {},
                                   project.analysis.unlisted,
                                   {},
                                   request.showsAll,
                                   request.arguments});
  }
  // Nothing was written, so what the patch would fix is still there.
  const auto failed = [&](const FixedFinding &fixed) { return fixed.finding.severity >= request.failOn; };
  return llvm::any_of(result.fixed, failed) ? Outcome::Problems : outcomeOf(request, result.left);
}

llvm::Expected<Outcome> writeAndPrint(const Request &request, const ProjectWriter &writer,
                                      const FixedProject &project) {
  if (llvm::Error error = writer.write(project.result.changes))
    return error;
  return printFixed(request, project, /*isWritten=*/true);
}

llvm::Expected<Outcome> writeIfValid(const Request &request, const ProjectWriter &writer, const FixedProject &project,
                                     const FixFlags &flags, const ValidationOptions &options) {
  llvm::Expected<Validation> validation = validateFixes(request, options, project);
  if (!validation)
    return validation.takeError();
  const bool hasUnsafe =
      llvm::any_of(project.result.fixed, [](const FixedFinding &each) { return !each.finding.fix->isSafe(); });
  const Verdict needed = !hasUnsafe || flags.accept == "built" ? Verdict::Built
                         : flags.accept == "ran"               ? Verdict::Ran
                                                               : Verdict::Verified;
  const bool hasFailed = validation->verdict > needed;
  llvm::Error error = checkGpuRequirement(flags.validation, *validation);
  if (!error && !hasFailed)
    error = writer.write(project.result.changes);
  const bool isWritten = !error && !hasFailed;
  const Outcome outcome = printValidation(request, project, *validation, isWritten);
  if (!isWritten && request.format == "text")
    llvm::outs() << "No file was changed.\n";
  if (hasFailed && validation->verdict != Verdict::Failed)
    llvm::errs() << fmt::format(
        "culift: unsafe fixes are written only once they are verified; --accept {} writes them now\n",
        validation->verdict == Verdict::Ran ? "ran" : "built");
  if (error)
    return error;
  return hasFailed ? Outcome::Problems : outcome;
}

llvm::Expected<Outcome> fixProject(const Request &request, const FixFlags &flags) {

  const Path root = request.settings.root;
  const ProjectWriter writer(
      root, [](const std::string &message) { llvm::errs() << "culift: " << printable(message) << '\n'; });
  if (llvm::Error error = writer.recover())
    return error;

  FixOptions options{.root = root, .unsafe = flags.unsafe, .forWriting = true};
  if (flags.interactive)
    options.approve = Review();
  const FixedProject project = fixInMemory(request, options);
  if (!project.analysis.whyFailed.empty())
    return failure("{}", project.analysis.whyFailed);
  std::optional<ValidationOptions> validation;
  if (flags.validate)
    if (llvm::Error error =
            makeValidationOptions(flags.validation, request, *project.analysis.sources).moveInto(validation))
      return error;
  llvm::Expected<Outcome> outcome =
      validation ? writeIfValid(request, writer, project, flags, *validation) : writeAndPrint(request, writer, project);
  if (outcome && !project.result.unwritable.empty())
    return failure("some fixes were left out: {}", fmt::join(project.result.unwritable, "; "));
  return outcome;
}

llvm::Expected<Outcome> fix(const FixFlags &flags) {
  const bool writesNothing = flags.diff || !flags.exportFile.empty();
  if (flags.interactive && (writesNothing || !llvm::is_contained({"", "text"}, flags.project.format)))
    return failure("--interactive goes with neither --diff, --export-fixes nor another format than text");
  if (!flags.exportFile.empty() && flags.validate)
    return failure("--export-fixes changes no source, so it does not go with --validate");
  if (flags.diff && flags.validate)
    return failure("--diff writes nothing, so it does not go with --validate; use 'culift validate'");
  if (!llvm::is_contained({"", "verified", "ran", "built"}, flags.accept))
    return failure("--accept takes ran or built, not '{}'", flags.accept);
  if (!flags.validate && (flags.validation != ValidationFlags() || !flags.accept.empty()))
    return failure("--nvcc, --build, --run and the other flags of validation need --validate");
  llvm::Expected<Request> request = makeRequest(flags.project);
  if (!request)
    return request.takeError();
  if (flags.diff && request->format != "text")
    return failure("--diff prints a patch; for the edits as data, use 'culift check --format {}'", request->format);
  return writesNothing ? printPatch(*request, flags) : fixProject(*request, flags);
}

} // namespace

Subcommand fixCommand() {
  const auto flags = std::make_shared<FixFlags>();
  std::vector<Flag> all = flags->project.flags();
  all.push_back({"--unsafe", "", "Also apply the fixes that rest on an assumption", &flags->unsafe});
  all.push_back({"--interactive", "", "Show each unsafe fix, and ask whether to apply it", &flags->interactive});
  all.push_back(
      {"--export-fixes", "FILE", "Write YAML for clang-apply-replacements, and change no source", &flags->exportFile});
  all.push_back({"--diff", "", "Print a patch and write nothing", &flags->diff});
  all.push_back({"--validate", "", "Write only if validation passes; the flags below steer it", &flags->validate});
  all.push_back({"--accept", "VERDICT", "Also write unsafe fixes on this lower verdict: ran or built", &flags->accept});
  llvm::append_range(all, flags->validation.flags());
  return {"fix", "Apply the safe fixes", all, [flags] { return fix(*flags); }};
}

} // namespace culift
