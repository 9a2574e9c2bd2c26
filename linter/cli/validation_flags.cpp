#include "cli/validation_flags.h"

#include "model/error.h"
#include "validate/toolkit_use.h"

#include <cmath>

#include "cli/compiling.h"
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

constexpr unsigned kDefaultTimeLimit = 1800;

llvm::Expected<Leeway> leewayOf(const ValidationFlags &flags) {
  if (!flags.baselineNvcc.empty() && !flags.baselineTree.empty())
    return failure("--baseline-nvcc and --baseline-tree each name the old program; give one");
  if (!flags.baselineTree.empty() && !llvm::sys::fs::is_directory(flags.baselineTree))
    return failure("--baseline-tree: '{}' is not a folder", flags.baselineTree);
  Leeway leeway{.ignoredLines = flags.ignoreOutput};
  if (!flags.tolerance.empty() &&
      (!llvm::to_float(flags.tolerance, leeway.tolerance) || !std::isfinite(leeway.tolerance) || leeway.tolerance < 0))
    return failure("--tolerance takes a number such as 1e-6, not '{}'", flags.tolerance);
  if (std::string problem; !flags.ignoreOutput.empty() && !llvm::Regex(flags.ignoreOutput).isValid(problem))
    return failure("--ignore-output takes a regular expression, but in '{}': {}", flags.ignoreOutput, problem);
  return leeway;
}

/// The node that a launcher picks does not see this one's temporary folder, but clusters share the home folder.
Path scratchOf(const ValidationFlags &flags) {
  if (!flags.scratch.empty())
    return Path(flags.scratch);
  llvm::SmallString<128> folder;
  if (!flags.launcher.empty() && llvm::sys::path::cache_directory(folder))
    return Path(folder.str()) / "culift-validate";
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  return Path(folder.str());
}

} // namespace

std::vector<Flag> ValidationFlags::flags() {
  return {
      {"--nvcc", "PATH", "The target's nvcc (default: found by its release)", &nvcc},
      {"--build", "CMD", "The command that builds the project (default: CMake or Make)", &build},
      {"--run", "CMD", "The command that runs the project (default: ctest, make check or make test)", &run},
      {"--launcher", "CMD", "A prefix for commands that need the GPU, such as 'srun -G1'", &launcher},
      {"--require-gpu", "", "Exit with status 2 if there is no GPU", &requireGpu},
      {"--baseline-nvcc", "PATH", "Compare the output of --run with the unfixed project's, built by this nvcc",
       &baselineNvcc},
      {"--baseline-tree", "DIR", "Or compare with this copy of the project, which the old toolkit has built",
       &baselineTree},
      {"--tolerance", "X", "How far floating-point numbers may differ from the baseline's (default: 1e-4)", &tolerance},
      {"--ignore-output", "REGEX", "Lines to leave out of that comparison, such as timings", &ignoreOutput},
      {"--timeout", "SECONDS", "The time limit of each command (default: 1800)", &timeout},
      {"--scratch", "DIR", "Where to make the scratch copy (default: the temporary folder)", &scratch},
      {"--keep", "", "Keep the scratch copy even if validation passes", &keep}};
}

llvm::Expected<ValidationOptions> makeValidationOptions(const ValidationFlags &flags, const Request &request,
                                                        const SourceFacts &sources) {
  if (request.paths.size() != 1 || !llvm::sys::fs::is_directory(request.paths.front().str()))
    return failure("validation builds a project, so PATH must be one folder");
  unsigned seconds = kDefaultTimeLimit;
  if (!flags.timeout.empty() && (!llvm::to_integer(flags.timeout, seconds, 10) || seconds == 0))
    return failure("--timeout takes a whole number of seconds above 0, not '{}'", flags.timeout);
  ValidationOptions options{.root = request.settings.root,
                            .folder = request.paths.front(),
                            .build = flags.build,
                            .run = flags.run,
                            .launcher = flags.launcher,
                            .timeLimit = std::chrono::seconds(seconds),
                            .scratch = scratchOf(flags),
                            .keep = flags.keep,
                            .jobs = request.settings.jobs,
                            .cacheDirectory = request.settings.cacheDirectory,
                            .failOn = request.failOn};
  if (llvm::Error error = leewayOf(flags).moveInto(options.leeway))
    return error;
  if (llvm::Error error = (flags.nvcc.empty() && request.mayFetch ? obtainToolkit(request, request.settings.to, sources)
                                                                  : chooseToolkit(flags.nvcc, request.settings.to))
                              .moveInto(options.toolkit))
    return error;
  options.isBaselineNamed = !flags.baselineNvcc.empty() || !flags.baselineTree.empty();
  if (!flags.baselineTree.empty())
    options.baselineTree = Path(flags.baselineTree);
  if (!options.isBaselineNamed && request.settings.from && *request.settings.from != request.settings.to)
    options.baseline = llvm::expectedToOptional(obtainToolkit(request, *request.settings.from, sources));
  if (!flags.baselineNvcc.empty())
    if (llvm::Error error = namedToolkit(flags.baselineNvcc).moveInto(options.baseline))
      return error;
  return options;
}

} // namespace culift
