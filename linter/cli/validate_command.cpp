#include "cli/validating.h"
#include "fix/project_writer.h"
#include "model/error.h"

namespace culift {
namespace {

struct ValidateFlags {
  ProjectFlags project;
  ValidationFlags validation;
  bool unsafe = false;
};

llvm::Expected<Outcome> validateProject(const ValidateFlags &flags) {
  llvm::Expected<Request> request = makeRequest(flags.project);
  if (!request)
    return request.takeError();
  if (llvm::Error error = checkNoWritePending(request->settings.root))
    return error;
  const FixedProject project = fixInMemory(*request, {request->settings.root, flags.unsafe});
  if (!project.analysis.whyFailed.empty())
    return failure("{}", project.analysis.whyFailed);
  llvm::Expected<ValidationOptions> options =
      makeValidationOptions(flags.validation, *request, *project.analysis.sources);
  if (!options)
    return options.takeError();
  llvm::Expected<Validation> validation = validateFixes(*request, *options, project);
  if (!validation)
    return validation.takeError();
  printValidation(*request, project, *validation, /*isWritten=*/false);
  if (llvm::Error error = checkGpuRequirement(flags.validation, *validation))
    return error;
  return validation->verdict == Verdict::Failed ? Outcome::Problems : Outcome::Clean;
}

} // namespace

Subcommand validateCommand() {
  const auto flags = std::make_shared<ValidateFlags>();
  std::vector<Flag> all = flags->project.flags();
  std::ranges::find(all, "PATH", &Flag::names)->help = "The folder to build (default: .)";
  all.push_back({"--unsafe", "", "Also apply the fixes that rest on an assumption", &flags->unsafe});
  llvm::append_range(all, flags->validation.flags());
  return {"validate", "Fix a scratch copy, rebuild it and run it on the GPU", all,
          [flags] { return validateProject(*flags); }};
}

} // namespace culift
