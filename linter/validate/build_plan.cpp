#include "validate/build_plan.h"

#include "builds/edit/build_editor.h"
#include "builds/systems.h"
#include "model/error.h"
#include "program/gpu_code.h"
#include "program/link_graph.h"
#include "validate/project_copy.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr std::string_view kCMakeFile = "CMakeLists.txt";

Path makefileIn(const Files &files, Path folder) {
  for (const std::string_view name : {"GNUmakefile", "makefile", "Makefile"})
    if (files.isFile(folder / name) && !isGeneratedMakefile(folder / name))
      return folder / name;
  return {};
}

bool compilesCudaIn(const Step &step, Path folder) {
  return compilesDeviceCode(step) &&
         llvm::any_of(step.inputs, [&](const Input &input) { return input.file.isWithin(folder); });
}

/// The build file of the folder, or of the CMake project that it is part of; else the topmost of those below it.
std::set<Path> buildFilesFor(const BuildFacts &build, const Files &files, Path folder) {
  std::set<Path> used;
  for (const Step &step : build.steps)
    if (const Path file = step.command.buildFile;
        compilesCudaIn(step, folder) && (file.name() == kCMakeFile || file == makefileIn(files, file.parent())))
      used.insert(file);
  for (const Path file : used)
    if (file.name() == kCMakeFile && folder.isWithin(file.parent()))
      return {file};
  if (const Path makefile = makefileIn(files, folder); !makefile.empty())
    return {makefile};
  // One that compiles nothing is a leftover where another build compiles the CUDA code.
  const bool isLeftover =
      llvm::none_of(build.steps, [&](const Step &step) { return step.command.buildFile == folder / kCMakeFile; }) &&
      llvm::any_of(build.steps, [&](const Step &step) { return compilesCudaIn(step, folder); });
  if (files.isFile(folder / kCMakeFile) && !isLeftover)
    return {folder / kCMakeFile};

  std::set<Path> topmost;
  for (const Path file : used) {
    const auto covers = [&](Path other) {
      return other != file && file.isWithin(other.parent()) &&
             (other.parent() != file.parent() || other.name() == kCMakeFile);
    };
    if (llvm::none_of(used, covers))
      topmost.insert(file);
  }
  return topmost;
}

Condition switchForCuda(const std::vector<const Step *> &steps) {
  const Condition *first = nullptr;
  for (const Step *step : steps) {
    const Condition &condition = step->command.condition;
    const auto lacksValue = [](const Setting &each) { return each.kind == Setting::Kind::Variable && !each.value; };
    if (!compilesDeviceCode(*step) || condition.speculative || llvm::any_of(condition.settings, lacksValue))
      continue;
    if (condition.isDefault())
      return {};
    first = first ? first : &condition;
  }
  return first ? *first : Condition();
}

bool hasRuleFor(const Step &step, Path output) {
  const std::optional<MakeRule> &rule = step.command.makeRule;
  return rule && rule->target.isKnown() && step.command.directory / rule->target.str() == output;
}

std::set<Path> remadeBy(const std::vector<const Step *> &steps, const Files &files) {
  std::set<Path> remade;
  const auto isAtHand = [&](const Input &input) {
    return input.kind == Input::Kind::LibraryName ||
           (!input.file.empty() && (files.isFile(input.file) || remade.contains(input.file)));
  };
  for (bool hasGrown = true; hasGrown;) {
    hasGrown = false;
    for (const Step *step : steps) {
      if (step->inputs.empty() || !llvm::all_of(step->inputs, isAtHand))
        continue;
      for (const Input &input : step->inputs) {
        const Path output = step->action == Action::Compile ? objectOf(*step, input) : step->output;
        if (hasRuleFor(*step, output) && output != input.file)
          hasGrown |= remade.insert(output).second;
      }
    }
  }
  return remade;
}

} // namespace

llvm::Expected<BuildPlan> planBuild(const BuildFacts &build, const Files &files, Path folder, std::string_view command,
                                    unsigned jobs) {
  const std::set<Path> buildFiles = buildFilesFor(build, files, folder);
  if (command.empty() && buildFiles.empty())
    return failure("found no Makefile or CMakeLists.txt that builds '{}'; say how to build it with --build {}",
                   folder.shown(), files.isFile(folder / "configure") ? "'./configure && make'" : "CMD");

  BuildPlan plan;
  for (const Step &step : build.steps) {
    // A Makefile may start others below it in ways that could not be read.
    const auto runs = [&](Path file) {
      return step.command.buildFile == file || (step.command.system == systemOf(file) && step.command.makeRule &&
                                                step.command.buildFile.isWithin(file.parent()));
    };
    if (llvm::any_of(buildFiles, runs) || (!command.empty() && step.command.buildFile.isWithin(folder)))
      plan.steps.push_back(&step);
  }
  if (command.empty()) {
    plan.condition = switchForCuda(plan.steps);
    for (const Path file : buildFiles)
      plan.jobs.push_back({systemOf(file)->editor().buildCommand(plan.condition, jobs), file.parent()});
  } else {
    plan.jobs.push_back({std::string(command), folder});
  }

  const Condition assumed = switchForCuda(plan.steps);
  std::erase_if(plan.steps, [&](const Step *step) { return !assumed.implies(step->command.condition); });
  std::vector<const Step *> sureToRun = plan.steps;
  std::erase_if(sureToRun, [&](const Step *step) { return !buildFiles.contains(step->command.buildFile); });
  plan.remade = remadeBy(sureToRun, files);
  return plan;
}

} // namespace culift
