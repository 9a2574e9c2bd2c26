#pragma once

#include "source/plan/leads.h"
#include "source/plan/questions.h"
#include "source/plan/unit_sharing.h"

namespace culift {

/// Chooses the units to parse, in rounds. Units are taken until each branch with a question has been read, or until the
/// units that are left could only skip it as those before them did. Wherever that shows something, the next round has
/// all the units that it may concern, so that a finding and its fix rest on as much as if everything had been parsed.
class UnitChoice {
public:
  UnitChoice(const Settings &settings, const Files &files, const Inventory &inventory, const BuildFacts &build,
             std::vector<PlannedUnit> &units);

  /// Empty once nothing is left to ask.
  std::vector<size_t> nextRound();
  void learnFrom(size_t planned, const ParseResult &result);

private:
  /// A file, and the units in which its words mean the same.
  struct Question {
    Path file;
    std::vector<size_t> readers; ///< The most telling first.
    std::set<int> unread;        ///< Branches.
    std::set<int> unexplored;    ///< Those that unset macros have not led to either.
    /// It differs from another only in how the unit is built, which matters only once a lead says so.
    bool isOfBuild = false;
    /// nvcc compiles its readers as C++17 or later, which is all that Thrust, CUB and libcu++ ask of a build.
    bool suitsCccl = false;

    /// For readers, a hash of what decides the unread branches, and of what decides whether they include the file.
    std::unordered_map<size_t, size_t> outcomes, ways;
  };

  /// What has become of a unit.
  struct Visit {
    bool isChosen = false;

    std::map<Path, std::set<int>> sought;             ///< The branches that it tries unset macros for.
    std::set<CodePlace> explored;                     ///< Those that it reached.
    std::unordered_map<Path, std::set<int>> branches; ///< That it read of the files with questions.
  };

  void gatherQuestions();
  /// Adds up to `most` units that may read what those before them did not. False if there are none.
  bool pursue(Question &question, size_t most, std::set<size_t> &round);

  void prepareJob(size_t index);
  bool matters(Path file) const { return !settings_.isSlice() || llvm::is_contained(settings_.slice, file); }
  size_t surroundingsOf(size_t index) const;
  bool suitsCccl(const PlannedUnit &unit) const;

  const Files &files_;
  const BuildFacts &build_;
  std::vector<PlannedUnit> &units_;
  UnitSharing sharing_;
  std::optional<Questions> questions_;
  std::vector<Visit> visits_;
  WordSet definedDeadMacros_;
  std::vector<IncludeGraph> graphs_;
  std::vector<Question> open_;
  std::unordered_map<Path, std::set<int>> asking_; ///< With the branches that any unit has read.
  std::set<size_t> linking_;
  Leads leads_;
  const Settings &settings_;
  bool takesAll_ = false;
  bool hasTakenAll_ = false;
  size_t rounds_ = 0;
};

} // namespace culift
