#pragma once

#include "program/link_graph.h"
#include "program/step_units.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

/// A CUDA unit, as one command compiles it.
struct CompiledUnit {
  const Unit *unit = nullptr;
  const Step *step = nullptr;
};

struct Definition {
  CompiledUnit in;
  const DeviceSymbol *symbol = nullptr;
};

/// A use that the compiler cannot discard, with what the same program offers for it.
struct LiveNeed {
  CompiledUnit user;
  const DeviceNeed *need = nullptr;
  std::string kernel; ///< One that reaches the use, perhaps from another unit.
  std::vector<Definition> definitions;

  bool needsDeviceRuntime() const {
    return need->use == DeviceNeed::Use::DeviceLaunch || need->use == DeviceNeed::Use::RuntimeCall;
  }
  /// "kernel 'scale' calls 'taper'".
  std::string describe() const;
};

/// The CUDA units among the items of a link.
std::vector<CompiledUnit> unitsIn(const StepUnits &units, const Link &link);
std::vector<CompiledUnit> unitsOf(const StepUnits &units, const Step &step, Path source);

std::vector<Definition> definitionsOf(const DeviceSymbol &symbol, std::span<const CompiledUnit> units);
/// In any unit of the project, built or not.
std::optional<Definition> findAnyDefinition(const DeviceSymbol &symbol, const SourceFacts &sources);

/// Follows calls from every kernel through all the units of one program.
std::vector<LiveNeed> liveNeedsOf(std::span<const CompiledUnit> units);

/// The first launch from device code, or call there of a function such as cudaMalloc.
std::optional<RelatedPlace> findDeviceRuntimeUse(std::span<const CompiledUnit> units);

/// Pairs of definitions of one symbol that a link would refuse. Variables, and functions that only the device passes
/// see, clash only between the units that `rdc` accepts: without it each unit has its own.
std::vector<std::pair<Definition, Definition>> findClashes(const StepUnits &units, const Link &link,
                                                           llvm::function_ref<bool(const Step &)> rdc);

/// The switches under which a unit reaches a link.
Condition conditionOf(const Condition &link, const CompiledUnit &unit);

} // namespace culift
