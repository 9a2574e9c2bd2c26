#include "builds/edit/command_edits.h"
#include "program/device_links.h"
#include "program/device_symbols.h"
#include "program/gpu_code.h"
#include "rules/linking/rdc_fix.h"
#include "rules/rule.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// One place that needs separate compilation.
struct Demand {
  Span span;
  std::string subject;
  std::string message;
  CompiledUnit user;
  std::optional<Definition> definition;
  bool isDefinitionLinked = true;
};

/// The units that end up together, and the link that joins them if the build has one.
struct Program {
  std::vector<CompiledUnit> units;
  Condition condition;
  const Link *link = nullptr;
};

/// Helpers and destructors often call the runtime on a path that only the host takes. So only a call in the kernel's
/// own body counts, which is one that follows the kernel's name with no other definition between.
bool mayBeOptimisedAway(const LiveNeed &live) {
  if (live.need->use != DeviceNeed::Use::RuntimeCall)
    return false;
  const Span call = live.need->span;
  const DeviceSymbol *above = nullptr;
  for (const DeviceSymbol &each : live.user.unit->deviceDefinitions)
    if (each.span.file == call.file && each.span < call && (!above || above->span < each.span))
      above = &each;
  return !above || above->name != live.kernel;
}

class Checker {
public:
  explicit Checker(const Project &project) : project_(project), graph_(linkGraphOf(project)), units_(project) {}

  std::vector<Finding> run() {
    std::vector<Finding> findings;
    for (const Program &program : programs()) {
      // Code that no switch can turn on is a note, and must not hide behind an error or join its fix.
      std::map<Condition, std::vector<Demand>> groups;
      for (Demand &demand : demandsOf(program))
        groups[conditionOf(program.condition, demand.user)].push_back(std::move(demand));
      for (const auto &[condition, demands] : groups)
        findings.push_back(report(demands).under(condition));
    }
    return findings;
  }

private:
  std::vector<Program> programs() const {
    std::vector<Program> all;
    std::set<std::pair<const Step *, const Unit *>> linked;
    for (const Link &link : graph_.links()) {
      if (!link.isFinal())
        continue;
      all.push_back({unitsIn(units_, link), link.condition, &link});
      for (const CompiledUnit &each : all.back().units)
        linked.emplace(each.step, each.unit);
    }
    std::map<std::pair<Path, Condition>, Program> loose;
    for (const Step &step : project_.build.steps)
      for (const Unit *unit : units_.of(step))
        if (unit->isCuda && compilesDeviceCode(step) && !linked.contains({&step, unit})) {
          Program &program = loose[{step.command.buildFile, step.command.condition}];
          program.units.push_back({unit, &step});
          program.condition = step.command.condition;
        }
    llvm::append_range(all, llvm::make_second_range(loose));
    return all;
  }

  bool isKnownToLackRdc(const CompiledUnit &each) const {
    const Step &step = *each.step;
    // PTX is written to be linked when it is loaded.
    if (hasRdc(step) || step.hasUnknownWords || step.option("ptx") || step.option("optix-ir"))
      return false;
    const Condition &condition = step.command.condition;
    const auto hasRdcWithoutSwitch = [&](const Step &other) {
      return hasRdc(other) && other.command.buildFile == step.command.buildFile &&
             other.command.condition != condition && condition.implies(other.command.condition) &&
             llvm::any_of(other.inputs, [&](const Input &input) { return input.file == each.unit->file; });
    };
    return condition.isDefault() || llvm::none_of(project_.build.steps, hasRdcWithoutSwitch);
  }

  static std::string settingOf(const Step &step) {
    return step.command.cmakeTarget ? "CUDA_SEPARABLE_COMPILATION (-rdc=true)" : "-rdc=true";
  }

  std::optional<Demand> launchDemand(const LiveNeed &live) const {
    const Step &step = *live.user.step;
    Demand demand{live.need->span, live.need->symbol.name, "", live.user};
    if (!live.need->isDefinedHere && !live.definitions.empty())
      demand.definition = live.definitions.front();
    if (isKnownToLackRdc(live.user) && !step.option("extensible-whole-program"))
      demand.message = fmt::format("{} on the GPU, but {} is not built with {}", live.describe(),
                                   live.user.unit->file.shown(), settingOf(step));
    else if (hasRdc(step) && demand.definition && isKnownToLackRdc(demand.definition->in))
      demand.message = fmt::format("{} on the GPU, but {}, which defines it, is not built with {}", live.describe(),
                                   demand.definition->in.unit->file.shown(), settingOf(step));
    return demand.message.empty() ? std::nullopt : std::optional(demand);
  }

  std::optional<Demand> symbolDemand(const Program &program, const LiveNeed &live) const {
    Demand demand{live.need->span, live.need->symbol.name, "", live.user};
    const auto isRelocatable = [](const Definition &each) { return hasRdc(*each.in.step); };
    const bool userLacksRdc = isKnownToLackRdc(live.user);
    const bool definerLacksRdc = !live.definitions.empty() && llvm::none_of(live.definitions, isRelocatable) &&
                                 isKnownToLackRdc(live.definitions.front().in);
    if (!userLacksRdc && !(hasRdc(*live.user.step) && definerLacksRdc))
      return std::nullopt;
    // A name that the project defines nowhere may be the toolkit's, or lie in a header that was not found.
    demand.definition =
        live.definitions.empty() ? findAnyDefinition(live.need->symbol, project_.sources) : live.definitions.front();
    if (!demand.definition || demand.definition->in.unit->file == live.user.unit->file)
      return std::nullopt;
    demand.isDefinitionLinked = !live.definitions.empty() || (program.link && !program.link->isFullyKnown());
    const std::string lacking = userLacksRdc && definerLacksRdc ? "neither unit is"
                                : userLacksRdc                  ? live.user.unit->file.shown() + " is not"
                                                                : "that unit is not";
    const bool isSilent = live.need->use == DeviceNeed::Use::Variable && userLacksRdc;
    demand.message = fmt::format("{}, defined in {}, but {} built with {}{}", live.describe(),
                                 demand.definition->in.unit->file.shown(), lacking, settingOf(*live.user.step),
                                 isSilent ? ", so it gets a separate copy full of zeros" : "");
    return demand;
  }

  std::vector<Demand> demandsOf(const Program &program) const {
    std::vector<Demand> demands;
    for (const LiveNeed &live : liveNeedsOf(program.units)) {
      if (live.need->use == DeviceNeed::Use::HostLaunch || mayBeOptimisedAway(live))
        continue;
      if (auto demand = live.needsDeviceRuntime() ? launchDemand(live) : symbolDemand(program, live))
        demands.push_back(std::move(*demand));
    }
    for (const CompiledUnit &each : program.units)
      for (const DeviceSymbol &symbol : each.unit->deviceDefinitions)
        if (symbol.kind == DeviceSymbol::Kind::Variable && symbol.isInline && isKnownToLackRdc(each))
          demands.push_back({symbol.span, symbol.name,
                             fmt::format("'{}' is an inline device variable, but {} is not built with {}", symbol.name,
                                         each.unit->file.shown(), settingOf(*each.step)),
                             each});
    return demands;
  }

  static RelatedPlace whereRdcIsOff(const Step &step) {
    if (const Option *option = step.option("relocatable-device-code"))
      return {placeOf(step, option->value), "this -rdc=false comes last, so it wins"};
    return {step.command.origin, "compiled here"};
  }

  Finding report(std::span<const Demand> demands) const {
    const Demand &first = demands.front();
    Finding finding{.span = first.span, .subject = first.subject, .message = first.message};
    std::vector<const Step *> steps;
    const auto relate = [&](RelatedPlace place) {
      if (place.span && place.span != finding.span &&
          llvm::none_of(finding.related, [&](const RelatedPlace &each) { return each.span == place.span; }))
        finding.related.push_back(std::move(place));
    };
    for (const Demand &demand : demands) {
      relate({demand.span, demand.message});
      steps.push_back(demand.user.step);
      if (!demand.definition)
        continue;
      relate({demand.definition->symbol->span, fmt::format("'{}' is defined here", demand.subject)});
      if (demand.definition->in.step)
        steps.push_back(demand.definition->in.step);
    }
    for (const Step *step : steps)
      if (!hasRdc(*step))
        relate(whereRdcIsOff(*step));
    if (const auto stray = llvm::find_if(demands, [](const Demand &each) { return !each.isDefinitionLinked; });
        stray != demands.end())
      finding.manual = fmt::format("{} is not among this program's objects or static libraries\n"
                                   "link it in, and compile both units with -rdc=true",
                                   stray->definition->in.unit->file.shown());
    else
      proposeRdc(finding, project_, graph_, steps);
    return finding;
  }

  const Project &project_;
  const LinkGraph &graph_;
  StepUnits units_;
};

} // namespace

Rule missingRdc() {
  return {[](const Project &project) { return Checker(project).run(); }};
}

} // namespace culift::rules
