#pragma once

#include "builds/distinct_commands.h"
#include "builds/make/builder.h"

#include <deque>

namespace culift::make {

/// A makefile with all that it starts: every goal, in every configuration.
///
/// A sub-make is first followed for the goals asked of it, under its caller's configuration. Later it is explored once
/// by itself, for its own switches and the goals that nobody asked for. So the cost of a tree of makefiles is the sum
/// of theirs, not the product.
class MakeBuild {
public:
  static constexpr int kDeepestMake = 16;
  static constexpr size_t kMostStarts = 32;
  static constexpr size_t kMostWork = size_t{1} << 29;
  static constexpr size_t kMoreWorkPerMakefile = size_t{1} << 22;

  /// From this much work on, what was done once is not done again for another goal, switch or top makefile.
  static constexpr size_t kMuchWork = size_t{1} << 24;

  /// What the top makefiles of one project have in common.
  struct Shared {
    size_t work = 0;
    std::set<std::pair<Setting, Span>> triedSwitches;
    std::set<Assumptions> triedAssumptions;
    std::map<std::pair<Span, std::string>, bool> isGoalIdle; ///< Whether it has never run a compiler or a make.
  };

  MakeBuild(const BuildContext &context, Makefiles &makefiles, Path buildFile, Shared *shared = nullptr)
      : context_(context), makefiles_(makefiles), buildFile_(buildFile), shared_(shared) {}

  Reading exploreFrom(const Invocation &top);
  /// Only the goals asked for, in the default configuration.
  Reading follow(const Invocation &invocation);
  /// Whether a switch, an assumption or a goal was passed over to save work.
  bool hasSpared() const { return hasSpared_; }
  size_t work() const { return work_; }
  /// The makefiles that sub-makes start from.
  const std::set<Path> &subMakefiles() const { return subMakefiles_; }

  /// The invocations whose switches were explored, which another build can be told to leave alone.
  const std::set<std::string> &explored() const { return queued_; }
  void leaveAlone(const std::set<std::string> &explored) { queued_.insert(explored.begin(), explored.end()); }

private:
  class Run;

  size_t workLimit() const { return kMostWork + kMoreWorkPerMakefile * subMakefiles_.size(); }
  void explore(const Invocation &invocation);
  Branches evaluateEveryGoal(const Invocation &invocation, const Configuration &configuration);
  Work followRequestedGoals(const Invocation &invocation);
  void dropTriedSwitches(std::vector<Switch> &switches);
  void usePatternRules(const Invocation &top);

  const BuildContext &context_;
  Makefiles &makefiles_;
  Path buildFile_;
  Shared *shared_;
  std::set<std::pair<Setting, Span>> triedSwitches_;
  std::unordered_set<std::string> followed_;
  Reading reading_;
  TriedTests triedTests_;
  std::deque<Invocation> unexplored_;
  std::set<std::string> queued_;
  std::set<Path> subMakefiles_;
  /// How the goal in hand has started each makefile.
  std::map<std::string, std::set<std::string>> started_;
  /// For each target of each makefile, the first invocation that made it.
  std::unordered_map<std::string, std::string> makers_;
  /// Goals that reached `kMostStarts`, which are not made again for each switch.
  std::set<std::string> costlyGoals_;
  DistinctCommands commands_;
  size_t work_ = 0;
  bool hasSpared_ = false;
  std::optional<Words> patternGoals_; ///< Of the top makefile.
};

} // namespace culift::make
