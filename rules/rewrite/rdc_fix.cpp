#include "rules/rewrite/rdc_fix.h"

#include "model/cmake_facts.h"
#include "rules/analysis/device_symbols.h"
#include "rules/rewrite/command_edits.h"
#include "rules/rewrite/compile_edits.h"
#include "rules/rewrite/link_edits.h"

#include <set>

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
    if (!edit)
      return step.command.system == BuildSystem::CompileCommands
                 ? "compile_commands.json is generated, so it is never edited"
                 : "this build's compile and link commands cannot be edited";
    for (const Step &other : project_.build.steps) {
      if (!sharesRdcEdit(step, *edit, other))
        continue;
      if (other.driver != Driver::Nvcc && !other.command.cmakeTarget && other.command.makeRule)
        return "the same command also runs the host compiler";
      changed_.insert(&other);
    }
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
      if (first.symbol->kind == DeviceSymbol::Kind::Variable)
        return fmt::format("{} and {} each define '{}', which separate compilation forbids; make it static first",
                           first.in.unit->file.shown(), second.in.unit->file.shown(), first.symbol->name);
    // CMake and Visual Studio add the device link themselves.
    if (link.step->command.cmakeTarget || link.step->command.system == BuildSystem::VisualStudio)
      return std::nullopt;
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
    if (!isLinked_ && command.system != BuildSystem::VisualStudio)
      return {Safety::Unsafe, summary + ", assuming that the programs which take these objects device-link them",
              edits_};
    return {Safety::Safe, summary, edits_};
  }

private:
  const Project &project_;
  const LinkGraph &graph_;
  StepUnits units_;
  std::set<const Step *> changed_;
  std::set<Span> completed_;
  bool isLinked_ = false;
  Edits edits_;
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
