#pragma once

#include "validate/comparison.h"
#include "validate/reference_programs.h"

namespace culift {

struct ValidationOptions {
  Path root;
  Path folder; ///< What to build, and where `build` and `run` start.
  Toolkit toolkit;
  std::optional<Toolkit> baseline;
  Path baselineTree;            ///< Built already, in place of `baseline`.
  bool isBaselineNamed = false; ///< Otherwise one that does not work is only left out.
  std::string build;            ///< Shell commands, each of which may be empty.
  std::string run;
  std::string launcher;
  Leeway leeway;
  std::chrono::seconds timeLimit{};
  Path scratch; ///< Where the workspace is made.
  bool keep = false;

  unsigned jobs = 1;
  Path cacheDirectory;
  Severity failOn = Severity::Error;
};

enum class Verdict {
  Verified, ///< The project's own code ran on a GPU, and its tests, the user's command or the old program judged it.
  Ran,      ///< Only the reference programs ran there.
  Built,    ///< There is no GPU.
  Failed,
};

struct Validation {
  Verdict verdict = Verdict::Failed;
  bool ranProject = false; ///< As opposed to only the reference programs.
  std::vector<ValidationStep> steps;
  std::string whyNotVerified; ///< For the verdict Ran, with the remedy.
  Path workspace;
  bool isWorkspaceKept = false; ///< The logs in it always are.
};

/// Builds and runs a fixed project in a scratch copy. `build` describes the fixed text. An error means that culift
/// could not find out; a project that does not work is a verdict.
llvm::Expected<Validation> validate(const ValidationOptions &options, const FixResult &fixes, const BuildFacts &build,
                                    const Migrator &migrate, const StepProgress &progress);

} // namespace culift
