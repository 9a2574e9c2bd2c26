#include "validate/validation.h"

#include "program/gpu_code.h"
#include "report/positions.h"
#include "report/report.h"
#include "text/name_list.h"
#include "validate/built_files.h"
#include "validate/failure_causes.h"
#include "validate/toolkit_use.h"
#include "validate/workspace.h"

#include "binary/binary_file.h"
#include "builds/edit/build_editor.h"
#include "builds/systems.h"
#include "model/file_kinds.h"
#include "text/file_index.h"
#include "text/matches.h"
#include "text/shell_quoting.h"
#include "text/tokens.h"
#include "validate/relocation.h"
#include "validate/run_comparison.h"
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
  std::vector<Observation> runs;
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
    const bool isBuilt = runner_.step("build", [&] { return buildFixed(fixed); });
    std::string obstacle = isBuilt ? "" : "the build failed";

    BuiltFiles built;
    runner_.stepUnless(obstacle, "binaries", [&] {
      built = readBuiltFiles(fixed.copy.newFiles());
      return checkBuiltFiles(built, fixed.toolkit, fixed.copy, expectsDeviceCode());
    });
    const std::vector<Recipe> recipes =
        recipesOf(build_, fixes_.files, plan_, usualCode(built, fixed.toolkit), !options_.build.empty());
    References references(runner_, workspace_.top / "references", fixed.toolkit, fixed.environment,
                          options_.cacheDirectory);
    const bool hasReferences =
        runner_.stepUnless(obstacle, "reference-build", [&] { return references.build(recipes, migrate); });
    if (!runner_.stepUnless(obstacle, "gpu", [&] { return references.findGpu(recipes.front()); }) && obstacle.empty())
      obstacle = "no GPU to run on";
    runner_.stepUnless(obstacle.empty() && !hasReferences ? "they did not build" : obstacle, "reference-run",
                       [&] { return references.run(); });

    command_ = options_.run.empty() ? ownTests(fixed) : options_.run;
    if (command_.empty() && isBuilt)
      obstacle = whyNotVerified = nothingToRun(built, fixed);
    runner_.stepUnless(obstacle, "watch", [&] {
      return watch_.build(runner_, fixed.toolkit, workspace_.top / "watch", fixed.environment);
    });
    if (!runner_.stepUnless(obstacle, "run", [&] { return run(fixed); }) && obstacle.empty())
      obstacle = "the run failed";
    if (obstacle.empty() && watch_.isReady() && fixed.runs.front().gpu.launches == 0 && options_.launcher.empty())
      whyNotVerified = "the command launched no kernel; give --run one that does";
    if (options_.baseline || !options_.baselineTree.empty())
      compareWithBaseline(fixed, obstacle);
    runner_.stepUnless(obstacle, "memcheck", [&] { return checkMemory(fixed); });
  }

  std::string whyNotVerified;

private:
  /// The command for the tests that the build declares. Empty if there are none.
  std::string ownTests(const Side &side) const {
    const Files disk;
    const Path folder = side.copy.counterpartOf(options_.folder);
    Path tests;
    bool hasTest = false;
    for (const Path file : side.copy.newFiles())
      if (file.name() == "CTestTestfile.cmake") {
        tests = tests.empty() || tests.isWithin(file.parent()) ? file.parent() : tests;
        hasTest |= disk.text(file).find("add_test(") != std::string_view::npos;
      }
    if (hasTest)
      return fmt::format("cd {} && ctest --output-on-failure", shellQuotedPath(tests.relativeTo(folder)));
    for (const char *goal : {"check", "test"})
      for (const char *name : {"GNUmakefile", "makefile", "Makefile"})
        // A rule that makes a program called "test" runs nothing.
        if (matches(fmt::format("(^|\n){} *:([^=]|$)", goal), disk.text(folder / name)) && !disk.isFile(folder / goal))
          return fmt::format("make -s{} {}", systemOf(folder / name)->editor().spellSettings(plan_.condition), goal);
    return "";
  }

  std::string nothingToRun(const BuiltFiles &built, const Side &side) const {
    std::vector<std::string> programs;
    for (const auto &[path, file] : built)
      if (file.kind == BinaryKind::Executable)
        programs.push_back("./" + path.relativeTo(side.copy.counterpartOf(options_.folder)));
    if (programs.empty())
      return "the build has no tests and made no program; name a command with --run CMD";
    return fmt::format("the build has no tests; it made {}, so add --run {}", listOfNames(programs),
                       shellQuoted(programs.front()));
  }

  void compareWithBaseline(Side &fixed, std::string obstacle) {
    const bool isBuilt = !options_.baselineTree.empty();
    Side &baseline = baseline_.emplace(makeSide("baseline", options_.baseline ? *options_.baseline : options_.toolkit));
    if (isBuilt) {
      baseline.copy = ProjectCopy(options_.baselineTree, baseline.copy.root());
      baseline.copy.keepsBuild = true;
    }
    const auto take = [&](std::string_view name, const std::function<ValidationStep()> &work) {
      const auto attempt = [&] {
        ValidationStep step = work();
        if (step.status == ValidationStep::Status::Failed && !options_.isBaselineNamed)
          step.status = ValidationStep::Status::Skipped;
        return step;
      };
      if (!runner_.stepUnless(obstacle, name, attempt) && obstacle.empty())
        obstacle = "the baseline failed";
    };
    take("baseline-build", [&] {
      copy(baseline, {});
      return isBuilt ? ValidationStep::passed("copied " + options_.baselineTree.shown()) : build(baseline, {});
    });
    take("baseline-run", [&] {
      const ValidationStep first = run(baseline);
      return first.status == ValidationStep::Status::Passed ? run(baseline) : first;
    });
    runner_.stepUnless(obstacle, "compare", [&] {
      Difference difference = compareResults(baseline.runs[0], baseline.runs[1], fixed.runs[0], options_.leeway);
      llvm::append_range(difference.step.details, fixesNear(difference.kernel));
      if (difference.step.status == ValidationStep::Status::Skipped)
        whyNotVerified = "nothing could be compared with the baseline";
      return difference.step;
    });
    runner_.stepUnless(obstacle, "time", [&] {
      // The first run of a program may compile its PTX.
      if (compareTimes(baseline.runs, fixed.runs).status == ValidationStep::Status::Failed)
        run(fixed);
      return compareTimes(baseline.runs, fixed.runs);
    });
  }

  std::vector<std::string> fixesNear(const std::string &kernel) const {
    constexpr size_t kMostShown = 5;
    std::vector<std::string> lines;
    for (const auto &[finding, line] : fixes_.fixed)
      if (const Path file = finding.span.file; !kernel.empty() && lines.size() < kMostShown && isSourceFile(file) &&
                                               indexOf(fixes_.files, file).mentions(kernel))
        lines.push_back(
            fmt::format("a fix in that kernel's file: {}:{}: {}", file.shown(), line, describe(*finding.fix)));
    return lines;
  }

  ValidationStep checkMemory(const Side &side) {
    const Path beside = side.toolkit.nvcc.parent() / "compute-sanitizer";
    const Path sanitizer = Files().isFile(beside) ? beside : findProgram("compute-sanitizer");
    const auto isDeviceCode = [&](const FileChange &change) {
      return isSourceFile(change.file) && indexOf(fixes_.files, change.file).hasCudaSyntax;
    };
    if (sanitizer.empty())
      return ValidationStep::skipped("compute-sanitizer is not installed");
    if (!fixes_.changes.empty() && llvm::none_of(fixes_.changes, isDeviceCode))
      return ValidationStep::skipped("no fix touched device code");
    const auto outputOf = [&](const Side &each) {
      const std::string command = fmt::format("{} --target-processes all --report-api-errors no sh -c {}",
                                              shellQuoted(sanitizer.str()), shellQuoted(commandIn(each)));
      return each.copy.outward(runner_.runOnGpu("memcheck", command, folderIn(each), each.environment).output);
    };
    const std::string output = outputOf(side);
    if (std::vector<std::string> groups;
        matches("========= ((Invalid|Misaligned|Device-side|Launch)[^\n]*)\n=+ *([^\n]*)", output, &groups)) {
      // The kernel without its parameters and the offset, which a fix may change.
      const llvm::StringRef kernel = llvm::StringRef(groups[3]).split('(').first.rsplit(' ').second;
      const std::string before = baseline_ && !baseline_->runs.empty() && !kernel.empty() ? outputOf(*baseline_) : "";
      if (llvm::StringRef(before).split(groups[1] + "\n").second.split('\n').first.contains(kernel))
        return ValidationStep::skipped(
            fmt::format("the baseline stops it at the same fault: {} in {}", groups[1], kernel.str()));
      return ValidationStep::failed(groups[1], {groups[3]});
    }
    return llvm::StringRef(output).contains("ERROR SUMMARY: 0 errors")
               ? ValidationStep::passed("no invalid access")
               : ValidationStep::skipped("compute-sanitizer gave no verdict");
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
    if (llvm::Error error = side.copy.fill(side.copy.keepsBuild ? std::set<Path>() : plan_.remade, changes))
      return runner_.abandon(std::move(error));
    fenced_.insert(side.copy.sources().begin(), side.copy.sources().end());
    runner_.fence(fenced_);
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

  /// A tree that was built elsewhere lies like the project.
  Path folderIn(const Side &side) const { return side.copy.root() / options_.folder.relativeTo(options_.root); }
  std::string commandIn(const Side &side) const { return relocate(command_, options_.root, side.copy.root()); }

  ValidationStep run(Side &side) {
    const std::string title = titleOf({command_, options_.folder});
    side.copy.mark();
    const auto start = std::chrono::steady_clock::now();
    const ProcessResult result =
        runner_.runOnGpu(title, commandIn(side), folderIn(side), watch_.begin(side.environment));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    Observation &seen =
        side.runs.emplace_back(Observation{relocate(result.standardOutput, side.copy.root(), options_.root),
                                           result.isStandardOutputCut,
                                           {},
                                           watch_.end(),
                                           time.count()});
    for (const Path file : side.copy.newFiles())
      if (file.str().find("/Testing/") == std::string::npos && readBinaryFile(file).objects.empty())
        seen.files[file.relativeTo(side.copy.root())] = relocate(Files().text(file), side.copy.root(), options_.root);
    const std::string summary = fmt::format("{} {}", title, runner_.ending(result));
    const std::string output = side.copy.outward(result.output);
    if (!result.succeeded())
      return ValidationStep::failed(summary, diagnose(output, side.toolkit.release));
    if (!seen.gpu.fault.empty())
      return ValidationStep::failed(summary + ", but a kernel failed", {seen.gpu.fault});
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
  std::string command_;
  GpuWatch watch_;
  std::optional<Side> baseline_;
  std::set<Path> fenced_;
};

void giveVerdict(Validation &validation) {
  using Status = ValidationStep::Status;
  const auto hasPassed = [&](std::string_view name) {
    return std::ranges::find(validation.steps, name, &ValidationStep::name)->status == Status::Passed;
  };
  validation.ranProject = hasPassed("run") && validation.whyNotVerified.empty();
  if (std::ranges::count(validation.steps, Status::Failed, &ValidationStep::status) == 0)
    validation.verdict = !hasPassed("reference-run") ? Verdict::Built
                         : validation.ranProject     ? Verdict::Verified
                                                     : Verdict::Ran;
}

} // namespace

llvm::Expected<Validation> validate(const ValidationOptions &options, const FixResult &fixes, const BuildFacts &build,
                                    const Migrator &migrate, const StepProgress &progress) {
  llvm::Expected<BuildPlan> plan = planBuild(build, fixes.files, options.folder, options.build, options.jobs);
  if (!plan)
    return plan.takeError();
  llvm::Expected<Workspace> workspace = Workspace::create(options.scratch, options.root);
  if (!workspace)
    return workspace.takeError();

  Runner runner(workspace->logs(), options.timeLimit, options.launcher, progress);
  Validator validator(options, fixes, build, *plan, *workspace, runner);
  validator.takeSteps(migrate);
  Validation validation{.whyNotVerified = validator.whyNotVerified, .workspace = workspace->top};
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
