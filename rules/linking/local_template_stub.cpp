#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "knowledge/build_changes.h"
#include "program/device_symbols.h"
#include "program/gpu_code.h"
#include "rules/linking/rdc_fix.h"
#include "rules/rule.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

constexpr std::string_view kOption = "static-global-template-stub";

bool hasLocalStubs(const Step &step, Version target) {
  if (hasRdc(step) || step.hasUnknownWords)
    return false;
  const Option *option = step.option(kOption);
  return option ? option->value.str() == "true" : target >= releaseThatBrought("local-template-stubs");
}

void propose(Finding &finding, const Project &project, const LinkGraph &graph, std::span<const Step *const> steps) {
  const std::string word = fmt::format("-{}=false", kOption);
  const bool needsTest = project.settings.from && *project.settings.from < releaseThatBrought("template-stub-option");
  Fix fix{"compile with " + word + (needsTest ? ", where the toolkit needs it" : ""), {}};
  for (const Step *step : steps) {
    const Option *option = step->option(kOption);
    const std::optional<std::string> guarded =
        needsTest
            ? editorOf(*step).optionFrom(project.files, *step, releaseThatBrought("local-template-stubs").major, word)
            : word;
    // Older toolkits reject the option, but all know separate compilation.
    if (!guarded) {
      proposeRdc(finding, project, graph, steps);
      if (finding.fix)
        finding.fix->assume(
            "no two units define inline device code of one name differently, and their constant memory fits one bank");
      return;
    }
    const std::optional<Edit> edit = option ? replaceValue(project.files, *step, option->value, "false")
                                            : editorOf(*step).addNvccOption(project.files, *step, *guarded);
    if (!edit) {
      finding.manual = fmt::format("the compile command cannot be edited\ncompile both units with {}", word);
      return;
    }
    addEdits(fix.edits, {*edit});
  }
  finding.fix = std::move(fix);
}

/// The units of a program and of the shared libraries that the build makes for it.
std::vector<CompiledUnit> unitsSeenBy(const StepUnits &units, const LinkGraph &graph, const Link &link) {
  std::vector<CompiledUnit> all = unitsIn(units, link);
  for (const LinkItem &item : link.items)
    if (item.kind == LinkItem::Kind::SharedLibrary && item.madeBy)
      llvm::append_range(all, unitsIn(units, graph.open(*item.madeBy, link.condition)));
  return all;
}

class Checker {
public:
  explicit Checker(const Project &project) : project_(project), graph_(linkGraphOf(project)), units_(project) {}

  std::vector<Finding> run() {
    std::vector<CompiledUnit> loose;
    std::set<const Step *> linked;
    for (const Link &link : graph_.links()) {
      if (!link.isFinal())
        continue;
      const std::vector<CompiledUnit> units = unitsSeenBy(units_, graph_, link);
      for (const CompiledUnit &each : units)
        linked.insert(each.step);
      checkUnits(units, link.condition);
    }
    for (const Step &step : project_.build.steps)
      for (const Unit *unit : units_.of(step))
        if (compilesDeviceCode(step) && !linked.contains(&step) && step.command.condition.isDefault())
          loose.push_back({unit, &step});
    checkUnits(loose, {});
    return std::move(findings_);
  }

private:
  void checkUnits(std::span<const CompiledUnit> units, const Condition &condition) {
    const Version since = releaseThatBrought("local-template-stubs");
    std::optional<Finding> finding;
    std::vector<const Step *> steps;
    for (const LiveNeed &live : liveNeedsOf(units)) {
      const DeviceSymbol &kernel = live.need->symbol;
      if (live.need->use != DeviceNeed::Use::HostLaunch || kernel.kind != DeviceSymbol::Kind::KernelTemplate ||
          live.definitions.empty() || live.user.unit->condition.speculative)
        continue;
      const Definition &definition = live.definitions.front();
      // An explicit specialisation is a plain function to nvcc, and its stub stays global.
      if (definition.symbol->isSpecialisation)
        continue;
      const size_t before = steps.size();
      for (const Step *step : {live.user.step, definition.in.step})
        if (hasLocalStubs(*step, project_.settings.to))
          steps.push_back(step);
      if (steps.size() == before)
        continue;
      const std::string message =
          fmt::format("kernel template '{}' is instantiated in {}, and CUDA {} keeps its launch stub "
                      "inside that unit; compile both with -{}=false or -rdc=true",
                      kernel.name, definition.in.unit->file.shown(), since.str(), kOption);
      if (finding)
        finding->related.push_back(
            {live.need->span, fmt::format("'{}' is launched from outside its unit too", kernel.name)});
      else
        finding = Finding{.span = live.need->span,
                          .subject = kernel.name,
                          .message = message,
                          .since = since,
                          .related = {{definition.symbol->span, fmt::format("'{}' is defined here", kernel.name)}}};
    }
    if (!finding)
      return;
    propose(*finding, project_, graph_, steps);
    findings_.push_back(std::move(finding->under(condition)));
  }

  const Project &project_;
  const LinkGraph &graph_;
  StepUnits units_;
  std::vector<Finding> findings_;
};

} // namespace

Rule localTemplateStub() {
  return {[](const Project &project) { return Checker(project).run(); }};
}

} // namespace culift::rules
