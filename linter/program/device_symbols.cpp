#include "program/device_symbols.h"
#include "knowledge/build_changes.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Use = DeviceNeed::Use;

bool isSameSymbol(const DeviceSymbol &a, const DeviceSymbol &b) { return a.id == b.id; }

/// Without a kernel above it, a call is dropped with its caller, unless -G keeps that.
bool isLiveByItself(const CompiledUnit &user, const DeviceNeed &need) {
  if (need.use == Use::RuntimeCall)
    return !need.kernel.empty();
  if (need.use == Use::Call || (need.use == Use::Variable && !need.reachedFrom.empty()))
    return !need.kernel.empty() || (!hasRdc(*user.step) && user.step->option("device-debug"));
  return true;
}

} // namespace

std::string LiveNeed::describe() const {
  const bool isCall = need->use == Use::Call || need->use == Use::RuntimeCall;
  const std::string who = !kernel.empty()                            ? fmt::format("kernel '{}'", kernel)
                          : isCall || need->use == Use::DeviceLaunch ? "device code"
                                                                     : "this code";
  const std::string_view verb = isCall ? "calls" : need->use == Use::Variable ? "uses" : "launches";
  return fmt::format("{} {} '{}'", who, verb, need->symbol.name);
}

std::vector<CompiledUnit> unitsOf(const StepUnits &units, const Step &step, Path source) {
  std::vector<CompiledUnit> found;
  for (const Unit *unit : units.of(step))
    if (unit->file == source && unit->isCuda)
      found.push_back({unit, &step});
  return found;
}

std::vector<CompiledUnit> unitsIn(const StepUnits &units, const Link &link) {
  std::vector<CompiledUnit> found;
  for (const LinkItem &item : link.items)
    if (item.isCuda())
      llvm::append_range(found, unitsOf(units, *item.madeBy, item.source->file));
  return found;
}

std::vector<Definition> definitionsOf(const DeviceSymbol &symbol, std::span<const CompiledUnit> units) {
  std::vector<Definition> definitions;
  for (const CompiledUnit &each : units)
    for (const DeviceSymbol &defined : each.unit->deviceDefinitions)
      if (isSameSymbol(defined, symbol))
        definitions.push_back({each, &defined});
  return definitions;
}

std::optional<Definition> findAnyDefinition(const DeviceSymbol &symbol, const SourceFacts &sources) {
  for (const Unit &unit : sources.units)
    for (const DeviceSymbol &defined : unit.deviceDefinitions)
      if (isSameSymbol(defined, symbol) && !defined.isInline)
        return Definition{{&unit, nullptr}, &defined};
  return std::nullopt;
}

std::vector<LiveNeed> liveNeedsOf(std::span<const CompiledUnit> units) {
  std::vector<LiveNeed> live;
  std::vector<LiveNeed> waiting;
  for (const CompiledUnit &user : units)
    for (const DeviceNeed &need : user.unit->deviceNeeds)
      if (need.use != Use::RuntimeCall || isOfDeviceRuntime(need.symbol.name))
        (isLiveByItself(user, need) ? live : waiting).push_back({user, &need, need.kernel, {}});
  for (size_t index = 0; index < live.size(); ++index) {
    const DeviceSymbol &symbol = live[index].need->symbol;
    live[index].definitions = definitionsOf(symbol, units);
    const auto reached = std::ranges::stable_partition(
        waiting, [&](const LiveNeed &each) { return !llvm::is_contained(each.need->reachedFrom, symbol.id); });
    for (LiveNeed &each : reached) {
      each.kernel = live[index].kernel;
      live.push_back(std::move(each));
    }
    waiting.erase(reached.begin(), reached.end());
  }
  return live;
}

std::optional<RelatedPlace> findDeviceRuntimeUse(std::span<const CompiledUnit> units) {
  for (const LiveNeed &live : liveNeedsOf(units))
    if (live.needsDeviceRuntime() && !live.user.unit->condition.speculative)
      return RelatedPlace{live.need->span, fmt::format("'{}' is {} from device code here", live.need->symbol.name,
                                                       live.need->use == Use::RuntimeCall ? "called" : "launched")};
  return std::nullopt;
}

std::vector<std::pair<Definition, Definition>> findClashes(const StepUnits &units, const Link &link,
                                                           llvm::function_ref<bool(const Step &)> rdc) {
  std::vector<std::pair<Definition, Definition>> clashes;
  std::map<std::string_view, Definition> first;
  for (const LinkItem &item : link.items) {
    // A member of an archive is linked only if something is missing without it.
    if (!item.isCuda() || !item.archive.empty())
      continue;
    const std::vector<CompiledUnit> variants = unitsOf(units, *item.madeBy, item.source->file);
    const auto built =
        llvm::find_if(variants, [](const CompiledUnit &each) { return !each.unit->condition.speculative; });
    if (built == variants.end())
      continue;
    for (const DeviceSymbol &symbol : built->unit->deviceDefinitions) {
      // Without rdc only the stubs that the host pass makes of functions can meet.
      const bool hasStub = symbol.kind != DeviceSymbol::Kind::Variable && symbol.isInHostPass;
      if (symbol.isInline || symbol.kind == DeviceSymbol::Kind::KernelTemplate || (!hasStub && !rdc(*built->step)))
        continue;
      const Definition definition{*built, &symbol};
      if (const Definition &earlier = first.try_emplace(symbol.id, definition).first->second;
          earlier.in.unit != built->unit)
        clashes.emplace_back(earlier, definition);
    }
  }
  return clashes;
}

Condition conditionOf(const Condition &link, const CompiledUnit &unit) {
  return unit.unit->condition.speculative ? unit.unit->condition : link;
}

} // namespace culift
