#include "rules/rewrite/rdc_fix.h"

#include "model/cmake_facts.h"
#include "rules/analysis/device_symbols.h"
#include "rules/rewrite/command_edits.h"
#include "rules/rewrite/compile_edits.h"
#include "rules/rewrite/link_edits.h"

#include <set>

#include "rules/rewrite/script_rdc.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

constexpr std::string_view kSteps = "compile these units with -rdc=true, and let nvcc do the final link or add an "
                                    "`nvcc -dlink` object to it";

class RdcFix {
public:
  RdcFix(const Project &project, const LinkGraph &graph) : project_(project), graph_(graph), units_(project) {}

  /// Each returns the reason if it has to give up.
  std::optional<std::string> compileWithRdc(const Step &step) {
    const std::optional<Edit> edit = enableRdc(project_.files, step);
    if (!edit && !(ScriptRdc::serves(step) && scripts_.compileWithRdc(step)))
      return step.command.system == BuildSystem::CompileCommands
                 ? "compile_commands.json is generated, so it is never edited"
                 : "this build's compile and link commands cannot be edited";
    for (const Step &other : project_.build.steps) {
      if (edit ? !sharesRdcEdit(step, *edit, other) : other.command.origin != step.command.origin)
        continue;
      if (other.driver != Driver::Nvcc && !other.command.cmakeTarget && other.command.makeRule)
        return "the same command also runs the host compiler";
      changed_.insert(&other);
    }
    if (edit)
      addEdits(edits_, {*edit});
    return std::nullopt;
  }

  std::optional<std::string> completeLink(const Link &link) {
    const auto isChanged = [&](const LinkItem &item) {
      return item.isCuda() && !item.isRelocatable() && changed_.contains(item.madeBy);
    };
    if (!link.isFinal() || llvm::none_of(link.items, isChanged))
      return std::nullopt;
    isLinked_ = true;
    const auto willHaveRdc = [&](const Step &step) { return hasRdc(step) || changed_.contains(&step); };
    for (const auto &[first, second] : findClashes(units_, link, willHaveRdc))
      if (first.symbol->kind == DeviceSymbol::Kind::Variable || !first.symbol->isInHostPass ||
          !second.symbol->isInHostPass)
        return fmt::format("{} and {} each define '{}', which separate compilation forbids; make it static first",
                           first.in.unit->file.shown(), second.in.unit->file.shown(), first.symbol->name);
    std::vector<const LinkItem *> relocatable;
    for (const LinkItem &item : link.items)
      if (item.isCuda() && willHaveRdc(*item.madeBy))
        relocatable.push_back(&item);
    if (link.step->command.cmakeTarget)
      return completeCMakeLink(link, relocatable);
    // Visual Studio adds the device link itself.
    if (link.step->command.system == BuildSystem::VisualStudio)
      return std::nullopt;
    if (differInArchitectures(relocatable))
      return fmt::format("the objects of '{}' are built for different GPUs, so no one device link serves them",
                         nameOf(link));
    if (ScriptRdc::serves(*link.step))
      return completeScriptLink(link, *relocatable.front()->madeBy);
    const std::vector<const LinkItem *> objects = findNotDeviceLinked(graph_, link, willHaveRdc);
    if (objects.empty() || !completed_.insert(link.step->command.origin).second)
      return std::nullopt;
    const std::optional<Edits> edits = deviceLinkObjects(project_, graph_, link, objects);
    if (!edits)
      return fmt::format("'{}' is linked by the host compiler, and a device link cannot be added to its command",
                         nameOf(link));
    addEdits(edits_, *edits);
    return std::nullopt;
  }

  Fix finish(std::span<const Step *const> steps) const {
    const Command &command = steps.front()->command;
    std::string summary =
        command.cmakeTarget ? "turn CUDA_SEPARABLE_COMPILATION on" : "compile with relocatable device code";
    if (!completed_.empty())
      summary += ", and device-link the objects";
    Edits edits = edits_;
    addEdits(edits, scripts_.edits());
    if (command.system == BuildSystem::SetupPy)
      return {Safety::Unsafe, fmt::format("{} and dlink=True, assuming {}", summary, kTorchDeviceLinkNeeds), edits};
    if (!isLinked_ && command.system != BuildSystem::VisualStudio)
      return {Safety::Unsafe, summary + ", assuming that the programs which take these objects device-link them",
              edits};
    return {Safety::Safe, summary, edits};
  }

private:
  std::optional<std::string> completeCMakeLink(const Link &link, std::span<const LinkItem *const> objects) {
    const std::optional<Edits> edits = deviceLinkInCMake(project_.files, link, objects);
    if (!edits)
      return fmt::format("CMake would not device-link the objects of '{}', since a custom command makes them",
                         nameOf(link));
    addEdits(edits_, *edits);
    return std::nullopt;
  }

  std::optional<std::string> completeScriptLink(const Link &link, const Step &compile) {
    const auto differs = [&](const Step *step) {
      return step->command.origin == compile.command.origin && step->command.condition != compile.command.condition &&
             step->action == Action::Compile && (step->codeRequests.size() + compile.codeRequests.size() > 0);
    };
    // Meson's link has to repeat the architectures, which a switch must then leave alone.
    const bool isSwitched = compile.command.system == BuildSystem::Meson && llvm::any_of(changed_, differs);
    if (isSwitched || !scripts_.deviceLink(*link.step, compile))
      return fmt::format("'{}' cannot be given a device link for the architectures of its objects", nameOf(link));
    return std::nullopt;
  }

  const Project &project_;
  const LinkGraph &graph_;
  StepUnits units_;
  std::set<const Step *> changed_;
  std::set<Span> completed_;
  bool isLinked_ = false;
  Edits edits_;
  ScriptRdc scripts_{project_.files};
};

bool spansFindCudaTargets(std::span<const Step *const> steps) {
  return llvm::any_of(steps, [&](const Step *step) {
    const auto &target = step->command.cmakeTarget;
    return target && target->usesFindCuda && step->command.origin != steps.front()->command.origin;
  });
}

} // namespace

void proposeRdc(Finding &finding, const Project &project, const LinkGraph &graph, std::span<const Step *const> steps) {
  RdcFix fix(project, graph);
  std::optional<std::string> reason;
  if (spansFindCudaTargets(steps))
    reason = "FindCUDA device-links each target by itself, so the sources have to be in one target";
  for (const Step *step : steps)
    if (!reason && !hasRdc(*step))
      reason = fix.compileWithRdc(*step);
  for (const Link &link : graph.links())
    if (!reason)
      reason = fix.completeLink(link);
  if (reason)
    finding.manual = fmt::format("{}\n{}", *reason, kSteps);
  else
    finding.fix = fix.finish(steps);
}

} // namespace culift
