#pragma once

#include "machine/process.h"
#include "validate/step.h"

#include "machine/write_fence.h"
#include <functional>

namespace culift {

using Environment = std::map<std::string, std::string>;
using StepProgress = std::function<void(std::string_view step, std::string_view activity)>;

/// Takes the steps of a validation, and runs their commands with a time limit and a log.
class Runner {
public:
  Runner(Path logs, std::chrono::seconds timeLimit, std::string launcher, StepProgress progress)
      : logs_(logs), timeLimit_(timeLimit), launcher_(std::move(launcher)), progress_(std::move(progress)) {}

  /// Records what `work` returns under that name, and says whether it passed.
  bool step(std::string_view name, const std::function<ValidationStep()> &work);
  /// The same, unless `obstacle` gives a reason to skip it.
  bool stepUnless(std::string_view obstacle, std::string_view name, const std::function<ValidationStep()> &work);

  /// From now on no command can write under these paths.
  void fence(const std::set<Path> &paths) { fence_ = std::make_unique<WriteFence>(paths); }

  /// `activity` is for the user who waits.
  ProcessResult run(std::string_view activity, const std::string &command, Path folder, const Environment &environment);
  /// Runs it behind the launcher, if there is one.
  ProcessResult runOnGpu(std::string_view activity, const std::string &command, Path folder,
                         const Environment &environment);
  /// "exited with status 2", "was killed by signal 11" or the like.
  std::string ending(const ProcessResult &result) const;

  /// Gives up: culift itself cannot go on, which says nothing about the project. Nothing more is run.
  ValidationStep abandon(llvm::Error error);
  llvm::Expected<std::vector<ValidationStep>> finish();

private:
  void log(std::string_view text);

  Path logs_;
  std::chrono::seconds timeLimit_;
  std::string launcher_;
  StepProgress progress_;
  std::unique_ptr<WriteFence> fence_;
  std::string current_;
  Path currentLog_;
  std::string whyAbandoned_;
  std::vector<ValidationStep> steps_;
};

} // namespace culift
