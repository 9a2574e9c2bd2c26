#include "source/plan/unit_sharing.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {

UnitSharing::KnownClosure &UnitSharing::knownAs(const std::vector<Path> &closure) {
  const auto [entry, isNew] =
      closures_.try_emplace({reinterpret_cast<const char *>(closure.data()), closure.size() * sizeof(Path)});
  if (isNew)
    entry->second.files = closure;
  return entry->second;
}

bool UnitSharing::mentions(KnownClosure &closure, std::string_view word) {
  const auto [answer, isNew] = closure.mentions.try_emplace(word);
  if (isNew)
    answer->second = llvm::any_of(closure.files, [&](Path file) { return indexOf(files_, file).mentions(word); });
  return answer->second;
}

std::string UnitSharing::shapeOf(const ParseJob &job, KnownClosure &closure) {
  std::string shape =
      fmt::format("{} {} {} {}", static_cast<int>(job.language), job.keepsDeadCode,
                  job.rdc && mentions(closure, "__CUDACC_RDC__"), mentions(closure, "__cplusplus") ? job.standard : "");
  shape += fmt::format(" {}", job.formerArchitecture);
  for (const int architecture : job.architectures)
    shape += fmt::format(" {}", architecture);
  return fmt::format("{} {}", shape, fmt::ptr(&closure));
}

UnitSharing::Defines UnitSharing::definesSeenBy(const ParseJob &job, KnownClosure &closure) {
  Defines seen;
  llvm::copy_if(job.defines, std::back_inserter(seen),
                [&](const std::string &define) { return mentions(closure, macroOf(define)); });
  return seen;
}

UnitSharing::Context UnitSharing::contextOf(const PlannedUnit &unit, Path header) {
  return contextOf(unit, header, reach_.testedBy(header), nullptr);
}

UnitSharing::Context UnitSharing::contextOf(const PlannedUnit &unit, Path header,
                                            llvm::ArrayRef<llvm::StringRef> macros, const IncludeGraph *graph) {
  const SwitchReach::Causes causes = reach_.causesOf(header, macros, unit.closure, graph);
  llvm::hash_code hash = causes.definitions;
  for (const std::string &define : unit.job.defines)
    if (causes.macros.contains(macroOf(define)))
      hash = llvm::hash_combine(hash, define);
  const ParseJob &job = unit.job;
  if (causes.macros.contains("__CUDA_ARCH__"))
    hash = llvm::hash_combine(hash, llvm::hash_combine_range(job.architectures));
  hash = llvm::hash_combine(hash, job.rdc && causes.macros.contains("__CUDACC_RDC__"),
                            causes.macros.contains("__cplusplus") ? job.standard : "");
  if (graph)
    for (const llvm::StringRef macro : graph->toolkitMacros())
      if (causes.macros.contains(macro))
        hash = llvm::hash_combine(hash, macro);
  return {header, unit.job.language, hash};
}

bool UnitSharing::othersShowSwitch(const PlannedUnit &unit, Defines defines) {
  Defines own = definesSeenBy(unit.job, knownAs(unit.closure));
  llvm::sort(own);
  llvm::sort(defines);
  Defines change;
  std::ranges::set_symmetric_difference(own, defines, std::back_inserter(change));
  const auto macros = llvm::map_range(change, macroOf);
  bool areShown = true;
  for (const Path file : reach_.affected(unit.closure, {macros.begin(), macros.end()}))
    areShown &= file != unit.job.file && !switchExplorers_.emplace(contextOf(unit, file), change).second;
  return areShown;
}

size_t UnitSharing::unitFor(const ParseJob &job, const std::vector<Path> &closure, const Condition &condition,
                            const std::vector<PlannedUnit> &planned) {
  const size_t fresh = planned.size();
  KnownClosure &files = knownAs(closure);
  const std::string shape = shapeOf(job, files);
  const Defines defines = definesSeenBy(job, files);
  if (const auto standIn = standIns_.find({shape, defines}); standIn != standIns_.end() && !condition.isDefault() &&
                                                             !bySignature_.contains(standIn->first) &&
                                                             planned[standIn->second].job.rdc == job.rdc)
    return standIn->second;
  const auto [known, added] = bySignature_.try_emplace({shape, defines}, fresh);
  const size_t first = firstByShapeAndRdc_.try_emplace({shape, job.rdc}, known->second).first->second;
  if (!added || first == fresh || condition.isDefault() || planned[first].condition.speculative ||
      !othersShowSwitch(planned[first], defines))
    return known->second;
  standIns_[known->first] = first;
  bySignature_.erase(known);
  return first;
}

void UnitSharing::shareExploration(PlannedUnit &unit) {
  for (const Path header : llvm::drop_begin(unit.closure))
    if (!explorers_.emplace(contextOf(unit, header), unit.steps.empty()).second)
      unit.job.exploredHeaders.push_back(header);
}

} // namespace culift
