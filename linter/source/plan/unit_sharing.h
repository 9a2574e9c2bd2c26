#pragma once

#include "source/plan/switch_reach.h"
#include "source/plan/unit_plan.h"

namespace culift {

/// Spares the parses that would show nothing new. Without it, each switch of a build costs a parse of every unit.
class UnitSharing {
public:
  UnitSharing(const Files &files, FileSummaries &summaries) : summaries_(summaries), reach_(files, summaries) {}

  /// The unit of `planned` whose facts serve for the job. If none does, planned.size(), and the caller must add it.
  size_t unitFor(const ParseJob &job, const std::vector<Path> &closure, const Condition &condition,
                 const std::vector<PlannedUnit> &planned);
  /// Tells the job of the headers whose unset macros earlier units explore.
  void shareExploration(PlannedUnit &unit);

private:
  using Defines = std::vector<std::string>;

  bool mentions(const std::vector<Path> &closure, std::string_view word);
  /// Equal for jobs that differ only in macros, and in what their files never look at.
  std::string shapeOf(const ParseJob &job, const std::vector<Path> &closure);
  Defines definesSeenBy(const ParseJob &job, const std::vector<Path> &closure);
  /// Whether `defines`, in place of the unit's own, change only headers that enough other jobs read with that change.
  bool othersShowSwitch(const PlannedUnit &unit, Defines defines);

  FileSummaries &summaries_;
  SwitchReach reach_;
  std::map<std::pair<std::string, Defines>, size_t> bySignature_;
  std::map<std::pair<std::string, bool>, size_t> firstByShapeAndRdc_;
  std::map<std::tuple<Path, Language, Defines>, int> switchExplorers_;
  std::map<std::tuple<Path, Language, bool>, int> explorers_;
};

} // namespace culift
