#pragma once

#include "source/plan/questions.h"
#include "source/plan/unit_sharing.h"

namespace culift {

/// Chooses the units to parse, in rounds. The first round has one unit for each way in which a file with a question
/// can be read. Wherever that shows something, the next has all the units that it may concern, so that a finding and
/// its fix rest on as much as if everything had been parsed.
class UnitChoice {
public:
  UnitChoice(const Settings &settings, const Files &files, const Inventory &inventory, const BuildFacts &build,
             std::vector<PlannedUnit> &units);

  /// Empty once nothing is left to ask.
  std::vector<size_t> nextRound();
  void learnFrom(const Unit &unit);

private:
  bool asksSomethingNew(const PlannedUnit &unit);
  bool matters(Path file) const { return !settings_.isSlice() || llvm::is_contained(settings_.slice, file); }
  size_t surroundingsOf(const PlannedUnit &unit, Path header);

  const Files &files_;
  const BuildFacts &build_;
  std::vector<PlannedUnit> &units_;
  UnitSharing sharing_;
  std::optional<Questions> questions_;
  std::vector<bool> isChosen_;
  std::set<std::pair<UnitSharing::Context, size_t>> asked_;
  std::unordered_set<Path> filesOfInterest_;
  std::set<std::string> neededNames_;
  const Settings &settings_;
  bool takesAll_ = false, isFirstRound_ = true;
};

} // namespace culift
