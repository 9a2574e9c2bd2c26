#pragma once

#include "source/plan/switch_reach.h"
#include "source/plan/unit_plan.h"
#include <llvm/ADT/StringMap.h>

namespace culift {

/// Spares the parses that would show nothing new. Without it, each switch of a build costs a parse of every unit.
class UnitSharing {
public:
  UnitSharing(const Files &files) : files_(files), reach_(files) {}

  /// The unit of `planned` whose facts serve for the job. If none does, planned.size(), and the caller must add it.
  size_t unitFor(const ParseJob &job, const std::vector<Path> &closure, const Condition &condition,
                 const std::vector<PlannedUnit> &planned);
  /// Tells the job of the headers whose unset macros earlier units explore.
  void shareExploration(PlannedUnit &unit);
  /// See SwitchReach::meet.
  void meet(llvm::ArrayRef<Path> files) { reach_.meet(files); }

  /// Equal for includers that can make a header take the same branches, and no others.
  using Context = std::tuple<Path, Language, size_t>;
  Context contextOf(const PlannedUnit &unit, Path header);
  /// The same for only those branches that `macros` decide. `graph`, if given, is the unit's.
  Context contextOf(const PlannedUnit &unit, Path header, llvm::ArrayRef<llvm::StringRef> macros,
                    const IncludeGraph *graph);

private:
  using Defines = std::vector<std::string>;

  /// Thousands of commands may have the same closure.
  struct KnownClosure {
    std::vector<Path> files;
    llvm::StringMap<bool> mentions;
  };
  KnownClosure &knownAs(const std::vector<Path> &closure);
  bool mentions(KnownClosure &closure, std::string_view word);
  /// Equal for jobs that differ only in macros, and in what their files never look at.
  std::string shapeOf(const ParseJob &job, KnownClosure &closure);
  Defines definesSeenBy(const ParseJob &job, KnownClosure &closure);
  /// Whether `defines`, in place of the unit's own, change only headers that another job reads alike with that change.
  bool othersShowSwitch(const PlannedUnit &unit, Defines defines);

  const Files &files_;
  SwitchReach reach_;
  llvm::StringMap<KnownClosure> closures_;
  std::map<std::pair<std::string, Defines>, size_t> bySignature_;
  /// The units that stand in for a switch which others show.
  std::map<std::pair<std::string, Defines>, size_t> standIns_;
  std::map<std::pair<std::string, bool>, size_t> firstByShapeAndRdc_;
  std::set<std::pair<Context, Defines>> switchExplorers_;
  std::set<std::pair<Context, bool>> explorers_;
};

} // namespace culift
