#include "validate/validation.h"

#include "program/gpu_code.h"
#include "report/positions.h"
#include "report/report.h"
#include "text/name_list.h"
#include "validate/built_files.h"
#include "validate/failure_causes.h"
#include "validate/toolkit_use.h"
#include "validate/workspace.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

std::string listed(const std::vector<Path> &paths) {
  const auto names = llvm::map_range(paths, [](Path path) { return path.shown(); });
  return listOfNames({names.begin(), names.end()});
}

/// The project on one side of the upgrade.
struct Side {
  const Toolkit &toolkit;
  ProjectCopy copy;
  Environment environment;
  std::string output; ///< Of `--run`.
  bool isOutputCut = false;
};

class Validator {
public:
  Validator(const ValidationOptions &options, const FixResult &fixes, const BuildFacts &build, const BuildPlan &plan,
            const Workspace &workspace, Runner &runner)
      : options_(options), fixes_(fixes), build_(build), plan_(plan), workspace_(workspace), runner_(runner) {}

  /// Every step is listed, whether or not it can be taken.
  void takeSteps(const Migrator &migrate) {
    Side fixed = makeSide("fixed", options_.toolkit);
    runner_.step("fix", [&] { return judgeFixes(); });
    runner_.step("copy", [&] { return copy(fixed, fixes_.changes); });
    std::string obstacle = runner_.step("build", [&] { return buildFixed(fixed); }) ? "" : "the build failed";

    BuiltFiles built;
    runner_.stepUnless(obstacle, "binaries", [&] {
      built = readBuiltFiles(fixed.copy.newFiles());
      return checkBuiltFiles(built, fixed.toolkit, fixed.copy, expectsDeviceCode());
    });
    const std::vector<Recipe> recipes =
        recipesOf(build_, fixes_.files, plan_, usualCode(built, fixed.toolkit), !options_.build.empty());
    References references(runner_, workspace_.top / "references", fixed.toolkit, fixed.environment);
    const bool hasReferences =
        runner_.stepUnless(obstacle, "reference-build", [&] { return references.build(recipes, migrate); });
    if (!runner_.stepUnless(obstacle, "gpu", [&] { return references.findGpu(recipes.front()); }) && obstacle.empty())
      obstacle = "no GPU to run on";
    runner_.stepUnless(obstacle.empty() && !hasReferences ? "they did not build" : obstacle, "reference-run",
                       [&] { return references.run(); });

    if (options_.run.empty())
      obstacle = "no --run CMD was given";
    if (!runner_.stepUnless(obstacle, "run", [&] { return run(fixed); }) && obstacle.empty())
      obstacle = "the run failed";
    if (options_.baseline)
      compareWithBaseline(fixed, obstacle);
  }

private:
  void compareWithBaseline(const Side &fixed, std::string obstacle) {
    Side baseline = makeSide("baseline", *options_.baseline);
    const auto take = [&](std::string_view name, const std::function<ValidationStep()> &work) {
      if (!runner_.stepUnless(obstacle, name, work) && obstacle.empty())
        obstacle = "the baseline failed";
    };
    take("baseline-build", [&] {
      copy(baseline, {});
      return build(baseline, {});
    });
    take("baseline-run", [&] { return run(baseline); });
    take("compare", [&] {
      if (baseline.isOutputCut || fixed.isOutputCut)
        return ValidationStep::failed(
            "the output is too long to be kept whole; make --run print a summary or a checksum");
      return compareOutputs(baseline.output, fixed.output, options_.leeway);
    });
  }

  /// The copy keeps the folder's name, which some builds rely on.
  Side makeSide(std::string_view name, const Toolkit &toolkit) const {
    return {toolkit, ProjectCopy(options_.root, workspace_.top / name / options_.root.name())};
  }

  bool expectsDeviceCode() const {
    return llvm::any_of(plan_.steps, [](const Step *step) { return compilesDeviceCode(*step); });
  }

  ValidationStep judgeFixes() const {
    ValidationStep step = ValidationStep::passed(
        fixes_.fixed.empty() ? "nothing was fixed"
                             : fmt::format("fixed {} in {}", counted(fixes_.fixed.size(), "finding"),
                                           counted(fixes_.changes.size(), "file")));
    size_t left = 0;
    size_t unsafe = 0;
    for (const Finding &finding : fixes_.left) {
      if (finding.curedByCleanBuild) {
        step.details.push_back(
            fmt::format("{} is stale: the copy is built afresh, and the project must be too", shownFile(finding.span)));
      } else if (finding.severity >= options_.failOn) {
        ++left;
        unsafe += finding.fix ? 1 : 0;
      }
    }
    // Some errors build and run without a sign, so a clean run does not outweigh them.
    if (left > 0) {
      step.status = ValidationStep::Status::Failed;
      step.summary += fmt::format("; {} left", counted(left, "finding"));
    }
    if (unsafe > 0)
      step.summary += fmt::format(", of which --unsafe fixes {}", unsafe);
    return step;
  }

  ValidationStep copy(Side &side, std::span<const FileChange> changes) {
    if (llvm::Error error = side.copy.fill(plan_.remade, changes))
      return runner_.abandon(std::move(error));
    if (llvm::Error error = environmentFor(side.toolkit, side.copy).moveInto(side.environment))
      return runner_.abandon(std::move(error));
    ValidationStep step = ValidationStep::passed("made a scratch copy with the fixes");
    if (!side.copy.leftOut().empty())
      step.details.push_back("left out, for the build to remake: " + listed(side.copy.leftOut()));
    if (!side.copy.unreadable().empty())
      step.details.push_back("could not be read: " + listed(side.copy.unreadable()));
    return step;
  }

  std::string titleOf(const BuildPlan::Job &job) const {
    return fmt::format("'{}'{}", job.command, job.folder == Path(".") ? "" : " in " + job.folder.shown());
  }

  ValidationStep build(const Side &side, const std::vector<Finding> &suspects) {
    for (const BuildPlan::Job &job : plan_.jobs) {
      const ProcessResult result = runner_.run(titleOf(job), side.copy.inward(job.command),
                                               side.copy.counterpartOf(job.folder), side.environment);
      if (result.succeeded())
        continue;
      const std::string output = side.copy.outward(result.output);
      ValidationStep step = ValidationStep::failed(
          fmt::format("{} with nvcc {} {}", titleOf(job), side.toolkit.release.str(), runner_.ending(result)),
          diagnose(output, side.toolkit.release));
      step.findings = findingsBehind(output, side.toolkit.release, fixes_.files, suspects);
      return step;
    }
    if (side.copy.newFiles().empty())
      return ValidationStep::failed("the build made no file; name a command that does with --build CMD");
    return ValidationStep::passed(
        fmt::format("{} with nvcc {} ({})",
                    plan_.jobs.size() == 1 ? titleOf(plan_.jobs.front()) : counted(plan_.jobs.size(), "build"),
                    side.toolkit.release.str(), side.toolkit.nvcc.str()));
  }

  ValidationStep buildFixed(const Side &side) {
    ValidationStep step = build(side, fixes_.left);
    if (!plan_.condition.isDefault())
      step.details.push_back(
          fmt::format("set {}, since the default build compiles no CUDA code", describe(plan_.condition)));
    return step;
  }

  ValidationStep run(Side &side) {
    const std::string title = titleOf({options_.run, options_.folder});
    const ProcessResult result = runner_.runOnGpu(title, side.copy.inward(options_.run),
                                                  side.copy.counterpartOf(options_.folder), side.environment);
    side.output = side.copy.outward(result.standardOutput);
    side.isOutputCut = result.isStandardOutputCut;
    const std::string summary = fmt::format("{} {}", title, runner_.ending(result));
    const std::string output = side.copy.outward(result.output);
    if (!result.succeeded())
      return ValidationStep::failed(summary, diagnose(output, side.toolkit.release));
    // Many programs print a CUDA error and carry on.
    if (showsKernelsDidNotRun(output, side.toolkit.release))
      return ValidationStep::failed(summary + ", but printed a CUDA error", namedCauses(output, side.toolkit.release));
    return ValidationStep::passed(summary);
  }

  const ValidationOptions &options_;
  const FixResult &fixes_;
  const BuildFacts &build_;
  const BuildPlan &plan_;
  const Workspace &workspace_;
  Runner &runner_;
};

void giveVerdict(Validation &validation) {
  using Status = ValidationStep::Status;
  const auto hasPassed = [&](std::string_view name) {
    return std::ranges::find(validation.steps, name, &ValidationStep::name)->status == Status::Passed;
  };
  validation.ranProject = hasPassed("run");
  if (std::ranges::count(validation.steps, Status::Failed, &ValidationStep::status) == 0)
    validation.verdict = hasPassed("reference-run") ? Verdict::Verified : Verdict::Built;
}

} // namespace

llvm::Expected<Validation> validate(const ValidationOptions &options, const FixResult &fixes, const BuildFacts &build,
                                    const Migrator &migrate, const Progress &progress) {
  llvm::Expected<BuildPlan> plan = planBuild(build, fixes.files, options.folder, options.build, options.jobs);
  if (!plan)
    return plan.takeError();
  llvm::Expected<Workspace> workspace = Workspace::create(options.scratch, options.root);
  if (!workspace)
    return workspace.takeError();

  Runner runner(workspace->logs(), options.timeLimit, options.launcher, progress);
  Validator(options, fixes, build, *plan, *workspace, runner).takeSteps(migrate);
  Validation validation{.workspace = workspace->top};
  llvm::Error error = runner.finish().moveInto(validation.steps);
  if (!error)
    giveVerdict(validation);
  validation.isWorkspaceKept = options.keep || (!error && validation.verdict == Verdict::Failed);
  if (!validation.isWorkspaceKept)
    workspace->removeAllButLogs();
  if (error)
    return error;
  return validation;
}

} // namespace culift
