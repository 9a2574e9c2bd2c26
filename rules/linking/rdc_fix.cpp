#include "rules/linking/rdc_fix.h"

#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "builds/edit/link_edits.h"
#include "model/cmake_facts.h"
#include "program/device_symbols.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

constexpr std::string_view kSteps = "compile these units with -rdc=true, and let nvcc do the final link or add an "
                                    "`nvcc -dlink` object to it";

/// Whether `edit`, which turns rdc on for `model`, does so for `step` too.
bool sharesRdcEdit(const Step &model, const Edit &edit, const Step &step) {
  return step.command.origin == model.command.origin || llvm::any_of(step.command.words, [&](const TracedText &word) {
           return llvm::any_of(word.pieces(),
                               [&](const TracedText::Piece &piece) { return piece.origin.contains(edit.span); });
         });
}

class RdcFix {
public:
  RdcFix(const Project &project, const LinkGraph &graph) : project_(project), graph_(graph), units_(project) {}

  /// Each returns the reason if it has to give up.
  std::optional<std::string> compileWithRdc(const Step &step) {
    const std::optional<Edits> edits = editorOf(step).enableRdc(project_.files, step);
    if (!edits)
      return whyNotEditable(step, "this build's compile and link commands cannot be edited");
    for (const Step &other : project_.build.steps) {
      if (!sharesRdcEdit(step, edits->front(), other))
        continue;
      if (other.driver != Driver::Nvcc && !other.command.cmakeTarget && other.command.makeRule)
        return "the same command also runs the host compiler";
      changed_.insert(&other);
    }
    addEdits(edits_, *edits);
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
    const BuildEditor &editor = editorOf(*link.step);
    if (editor.repeatsArchitecturesInLink() && isSwitched(*relocatable.front()->madeBy))
      return fmt::format("'{}' cannot be given a device link for the architectures of its objects", nameOf(link));
    if (std::optional<llvm::Expected<Edits>> declared = editor.declareDeviceLink(project_.files, link, relocatable)) {
      if (!*declared)
        return llvm::toString(declared->takeError());
      addEdits(edits_, **declared);
      return std::nullopt;
    }
    if (differInArchitectures(relocatable))
      return fmt::format("the objects of '{}' are built for different GPUs, so no one device link serves them",
                         nameOf(link));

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
    return Fix{summary, edits_}.assume(editorOf(*steps.front()).deviceLinkAssumption(isLinked_));
  }

private:
  /// Whether a switch may change the architectures of the compile.
  bool isSwitched(const Step &compile) const {
    return llvm::any_of(changed_, [&](const Step *step) {
      return step->command.origin == compile.command.origin && step->command.condition != compile.command.condition &&
             step->action == Action::Compile && (step->codeRequests.size() + compile.codeRequests.size() > 0);
    });
  }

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
