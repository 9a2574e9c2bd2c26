#pragma once

#include "source/plan/questions.h"
#include "source/plan/unit_sharing.h"

namespace culift {

/// Chooses the units to parse, in rounds. For each way in which a file with a question can be read, units are taken
/// until one has read it. Wherever that shows something, the next round has all the units that it may concern, so that
/// a finding and its fix rest on as much as if everything had been parsed.
class UnitChoice {
public:
  UnitChoice(const Settings &settings, const Files &files, const Inventory &inventory, const BuildFacts &build,
             std::vector<PlannedUnit> &units);

  /// Empty once nothing is left to ask.
  std::vector<size_t> nextRound();
  void learnFrom(size_t planned, const Unit &unit);

private:
  /// A file, and the units that give it one context.
  struct Question {
    Path file;
    std::deque<size_t> readers; ///< Not tried yet; those that surely read it come first.
    std::set<size_t> gatesTried;
    /// It differs from another only in how the unit is built, which matters only if the file is among `filesOfBuild_`.
    bool isOfBuild = false;
  };

  void gatherQuestions();
  /// Adds up to `most` units that may read the file where those before them did not. False if there are none.
  bool pursue(Question &question, size_t most, std::set<size_t> &round);
  bool matters(Path file) const { return !settings_.isSlice() || llvm::is_contained(settings_.slice, file); }
  size_t surroundingsOf(size_t index) const;

  const Files &files_;
  const BuildFacts &build_;
  std::vector<PlannedUnit> &units_;
  UnitSharing sharing_;
  std::optional<Questions> questions_;
  std::vector<bool> isChosen_;
  std::vector<IncludeGraph> graphs_;
  std::vector<Question> open_;
  std::unordered_set<Path> asking_;
  std::vector<std::unordered_set<Path>> filesRead_; ///< By each unit that was parsed.
  std::unordered_set<Path> filesOfInterest_;
  std::unordered_set<Path> filesOfBuild_; ///< They use what needs a flag or a folder from the build.
  std::set<std::string> neededNames_;
  const Settings &settings_;
  bool takesAll_ = false;
  size_t rounds_ = 0;
};

} // namespace culift
