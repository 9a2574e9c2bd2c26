#include "cli/validating.h"

#include "cli/print_findings.h"
#include "model/error.h"
#include "report/style.h"
#include "text/characters.h"
#include "validate/validation_report.h"

namespace culift {
namespace {

/// None of the user's config applies to the reference programs.
FixResult migrateReferences(Path folder, const Settings &settings) {
  Request request;
  request.settings = {.root = folder, .to = settings.to, .jobs = settings.jobs};
  request.paths = {folder};
  request.select = {"device-sync"};
  request.excluded = Patterns(folder);
  request.excluded.add("/*.cu");
  return fixInMemory(request, {.root = folder, .unsafe = true}).result;
}

void showProgress(std::string_view step, std::string_view activity) {
  llvm::errs() << Styled{kFaint, fmt::format("[{}] {}", step, printable(activity))} << '\n';
}

} // namespace

llvm::Expected<Validation> validateFixes(const Request &request, const ValidationOptions &options,
                                         const FixedProject &project) {
  const auto migrate = [&](Path folder) { return migrateReferences(folder, request.settings); };
  return validate(options, project.result, *project.analysis.build, migrate, showProgress);
}

Outcome printValidation(const Request &request, const FixedProject &project, const Validation &validation,
                        bool isWritten) {
  const Files &files = project.result.files;
  const Outcome outcome = printFixed(request, project, isWritten, validationAsJson(validation, files));
  if (request.format != "json") {
    llvm::outs().flush();
    writeValidation(request.format == "text" ? llvm::outs() : llvm::errs(), validation, files);
  }
  return outcome;
}

llvm::Error checkGpuRequirement(const ValidationFlags &flags, const Validation &validation) {
  if (flags.requireGpu && validation.verdict == Verdict::Built)
    return failure("there is no GPU, and --require-gpu asks for one");
  return llvm::Error::success();
}

} // namespace culift
