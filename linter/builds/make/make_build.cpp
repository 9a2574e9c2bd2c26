#include "builds/make/make_build.h"

#include "builds/command/programs.h"

#include <algorithm>

#include "builds/switches.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::make {

namespace {

/// As so many bytes of expansion, which take as long.
constexpr size_t kCostOfStart = size_t{1} << 14;
constexpr size_t kCostOfCommand = size_t{1} << 11;

std::string placeOf(const Invocation &invocation) {
  return invocation.makefiles[0].str() + '\n' + invocation.directory.str() + '\n';
}
std::string keyOf(const Invocation &invocation) { return placeOf(invocation) + llvm::join(invocation.goals, " "); }

/// Equal for invocations that do the same.
std::string fingerprintOf(const Invocation &invocation) {
  std::string text = keyOf(invocation) + (invocation.condition.speculative ? '?' : '!');
  for (const Environment *variables : {&invocation.overrides, &invocation.environment})
    for (const auto &[name, value] : *variables)
      text += '\n' + name + '=' + value.str();
  return text;
}

/// Assuming an outcome is worth an evaluation only if the conditional leaves a word of some command unknown.
void dropIdleAssumptions(std::vector<Assumptions> &undecided, const std::vector<Command> &commands) {
  std::set<Span> causes;
  for (const Command &command : commands)
    for (const TracedText &word : command.words)
      for (const TracedText::Piece &piece : word.isKnown() ? llvm::ArrayRef<TracedText::Piece>() : word.pieces())
        causes.insert(piece.origin);
  std::erase_if(undecided, [&](const Assumptions &path) {
    return llvm::none_of(llvm::make_first_range(path), [&](Span site) { return causes.contains(site); });
  });
}

bool isGoal(const Target &target) {
  const llvm::StringRef name = target.name.str();
  const bool isSpecial = name.starts_with(".") && !name.contains('/');
  const bool onlyListsHeaders = name.ends_with(".o") && llvm::none_of(target.rules, std::mem_fn(&Rule::hasRecipe));
  return !isSpecial && !onlyListsHeaders && !name.ends_with("clean") && !name.starts_with("clean");
}

Condition combined(const Condition &outer, bool isSpeculative) {
  return {outer.settings, outer.speculative || isSpeculative};
}

/// Tells a goal that makes a target again with other flags, such as `debug`, from one that makes new targets.
class GoalClashes {
public:
  bool clashes(const std::vector<Command> &commands) {
    std::vector<std::pair<std::string, std::string>> fresh;
    bool isClash = false;
    for (const Command &command : commands) {
      const std::string place =
          fmt::format("{}\n{}\n{}", command.directory.str(), command.makeRule->target.str(), command.origin.offset);
      std::string text = join(command.words).str();
      const auto found = seen_.find(place);
      isClash |= found != seen_.end() && !found->second.contains(text);
      fresh.emplace_back(place, std::move(text));
    }
    for (auto &[place, text] : fresh)
      if (!isClash)
        seen_[place].insert(std::move(text));
    return isClash;
  }

private:
  std::unordered_map<std::string, std::set<std::string>> seen_;
};

} // namespace

/// One invocation in one configuration.
class MakeBuild::Run {
public:
  Run(MakeBuild &build, const Invocation &invocation, const Configuration &configuration)
      : build_(build), invocation_(invocation), configuration_(configuration),
        condition_(configuration.condition(invocation.condition)),
        evaluator_(build.context_, build.makefiles_, build.triedTests_, invocation, configuration),
        builder_(build.context_, invocation, evaluator_) {}

  Evaluator &evaluator() { return evaluator_; }

  Work makeRequestedGoals() {
    Work work;
    for (const std::string &goal :
         invocation_.goals.empty() ? std::vector{evaluator_.defaultGoal()} : invocation_.goals) {
      const Target *written = evaluator_.rules().find(goal);
      add(work, make(written ? written->name : TracedText(goal, Span::whole(invocation_.makefiles[0]))));
    }
    return work;
  }

  /// The targets that nothing depends on come first, since the variables that they set reach their prerequisites.
  Words otherGoals() const {
    Words goals;
    for (const Target &target : evaluator_.rules().targets)
      if (isGoal(target))
        goals.push_back(target.name);
    std::ranges::stable_partition(
        goals, [&](const TracedText &name) { return !evaluator_.rules().prerequisites.contains(name.str()); });
    return goals;
  }

  /// What the pattern rules would make of the CUDA sources that they match.
  Words patternGoals() const {
    Words goals;
    std::set<std::string> matched;
    for (const PatternRule &pattern : evaluator_.rules().patterns) {
      const TracedText source = pattern.rule.prerequisites.empty() ? TracedText() : pattern.rule.prerequisites[0];
      if (!source.str().ends_with(".cu"))
        continue;
      for (const TracedText &file :
           glob(build_.context_, invocation_.directory, withStem(source, TracedText("*"))).value_or(Words()))
        if (const std::optional<TracedText> stem = stemOf(source.str(), file);
            stem && matched.insert(file.str()).second)
          goals.push_back(withStem(pattern.targets[0], *stem));
    }
    return goals;
  }

  bool isLeftToMake(const std::string &goal) const {
    const auto maker = build_.makers_.find(placeOf(invocation_) + goal);
    return !builder_.hasMade(goal) && !build_.costlyGoals_.contains(placeOf(invocation_) + goal) &&
           (maker == build_.makers_.end() || maker->second == keyOf(invocation_));
  }

  /// Its prerequisites must not become goals in its place.
  void noteCostly(const std::string &goal) {
    build_.costlyGoals_.insert(placeOf(invocation_) + goal);
    for (const std::string &name : evaluator_.rules().prerequisites)
      if (builder_.hasMade(name))
        build_.costlyGoals_.insert(placeOf(invocation_) + name);
  }

  /// With what its sub-makes run; `makes` lists those at every level.
  Work make(const TracedText &goal) {
    Work own = builder_.make(goal), work;
    build_.work_ += kCostOfCommand * own.commands.size();
    for (Command &command : own.commands) {
      command.buildFile = build_.buildFile_;
      command.condition = combined(condition_, command.condition.speculative);
    }
    for (Invocation &inner : own.makes) {
      const bool isRepeat = !build_.followed_.insert(fingerprintWithoutSwitches(inner)).second;
      handDown(inner);
      Work nested = isRepeat && build_.work_ > kMuchWork ? Work() : build_.followRequestedGoals(inner);
      work.makes.push_back(std::move(inner));
      add(work, std::move(nested));
    }
    std::ranges::move(own.commands, std::back_inserter(work.commands));
    return work;
  }

  void finish() {
    const size_t work = evaluator_.expander().work;
    build_.work_ += kCostOfStart + work;
    if (work > Expander::kMostWork - Expander::kMostWorkPerReference)
      evaluator_.gaps.push_back(
          {Span::whole(invocation_.makefiles[0]),
           fmt::format("this makefile comes near the limit of {} MiB of expansions, beyond which it is not followed",
                       Expander::kMostWork >> 20)});
    if (!condition_.speculative && !evaluator_.isRejected()) {
      llvm::append_range(build_.reading_.gaps, evaluator_.gaps);
      for (const Span stop : evaluator_.machineStops)
        build_.reading_.refusals.push_back({stop, condition_, build_.buildFile_});
    }
    build_.reading_.filesRead[build_.buildFile_].insert(evaluator_.filesRead.begin(), evaluator_.filesRead.end());
    if (configuration_.switches.empty() && !condition_.speculative)
      for (const Target &target : evaluator_.rules().targets)
        if (builder_.hasMade(target.name.str()))
          build_.makers_.try_emplace(placeOf(invocation_) + target.name.str(), keyOf(invocation_));
  }

private:
  static void add(Work &work, Work more) {
    std::ranges::move(more.commands, std::back_inserter(work.commands));
    std::ranges::move(more.makes, std::back_inserter(work.makes));
  }

  /// A sub-make is explored for its own switches, so one that only passes through to it tells nothing new.
  std::string fingerprintWithoutSwitches(Invocation inner) const {
    inner.overrides.insert(invocation_.overrides.begin(), invocation_.overrides.end());
    inner.condition.speculative |= condition_.speculative;
    for (const Setting &setting : condition_.settings) {
      inner.overrides.erase(setting.name);
      inner.environment.erase(setting.name);
    }
    return fingerprintOf(inner);
  }

  void handDown(Invocation &inner) {
    inner.level = invocation_.level + 1;
    inner.condition = combined(condition_, inner.condition.speculative);
    inner.fixed = invocation_.fixed;
    for (const Environment *given : {&inner.overrides, &inner.environment})
      for (const auto &[name, value] : *given)
        if (!evaluator_.isSwitchable(name))
          inner.fixed.insert(name);
    for (const Switch &setting : configuration_.switches) {
      inner.overrides.try_emplace(setting.name, setting.value);
      inner.fixed.insert(setting.name);
    }
    inner.overrides.insert(invocation_.overrides.begin(), invocation_.overrides.end());
    llvm::append_range(inner.includeFolders, invocation_.includeFolders);
  }

  MakeBuild &build_;
  const Invocation &invocation_;
  const Configuration &configuration_;
  Condition condition_;
  Evaluator evaluator_;
  Builder builder_;
};

Work MakeBuild::followRequestedGoals(const Invocation &invocation) {
  if (invocation.level > kDeepestMake || work_ > workLimit()) {
    if (invocation.level > kDeepestMake)
      reading_.gaps.push_back(
          {Span::whole(invocation.makefiles[0]),
           fmt::format("make calls itself more than {} levels deep, so it is followed no further", kDeepestMake)});
    return {};
  }
  std::set<std::string> &earlier = started_[placeOf(invocation)];
  if (earlier.size() == kMostStarts || !earlier.insert(fingerprintOf(invocation)).second)
    return {};
  if (earlier.size() == kMostStarts)
    reading_.gaps.push_back(
        {Span::whole(invocation.makefiles[0]),
         fmt::format("one goal starts this makefile in {} ways, and no more of them are followed", kMostStarts)});
  const Configuration unchanged;
  Run run(*this, invocation, unchanged);
  Work work = run.makeRequestedGoals();
  run.finish();
  return work;
}

Branches MakeBuild::evaluateEveryGoal(const Invocation &invocation, const Configuration &configuration) {
  Run run(*this, invocation, configuration);
  std::vector<Command> commands;
  GoalClashes goals;
  const auto take = [&](Work work, const std::string &goal) {
    if (llvm::any_of(started_, [](const auto &each) { return each.second.size() == kMostStarts; }))
      run.noteCostly(goal);
    started_.clear();
    const bool needsGoal = goals.clashes(work.commands);
    const auto addLabel = [&](Condition &condition) {
      if (needsGoal)
        condition.settings.push_back({Setting::Kind::Goal, goal});
    };
    for (Command &command : work.commands) {
      addLabel(command.condition);
      configuration.hideChosenArchitectures(command.words);
      commands.push_back(std::move(command));
    }
    for (Invocation &inner : work.makes) {
      addLabel(inner.condition);
      if (inner.condition.speculative || placeOf(inner) == placeOf(invocation) || !queued_.insert(keyOf(inner)).second)
        continue;
      subMakefiles_.insert(inner.makefiles[0]);
      unexplored_.push_back(std::move(inner));
    }
  };
  const bool isSparing = work_ + (shared_ ? shared_->work : 0) > kMuchWork;
  // Such goals as `install` and `tags` loop over every file, for each makefile that includes them.
  const auto makeOtherGoal = [&](const TracedText &goal) {
    if (!isSparing || !shared_)
      return run.make(goal);
    const auto [isIdle, isNew] = shared_->isGoalIdle.try_emplace({goal.origin(), goal.str()}, true);
    const bool isSpared = isIdle->second && !isNew && !mentionsGpu(goal.str()) && !configuration.isUrgent;
    hasSpared_ |= isSpared;
    Work work = isSpared ? Work() : run.make(goal);
    isIdle->second &= work.commands.empty() && work.makes.empty();
    return work;
  };
  const bool isWorthMaking = !isSparing || (run.evaluator().mayReachCuda() &&
                                            ((configuration.switches.empty() && configuration.assumptions.empty()) ||
                                             run.evaluator().recipesMayReachCuda()));
  hasSpared_ |= !isWorthMaking && run.evaluator().mayReachCuda();
  if (!patternGoals_)
    patternGoals_ = run.patternGoals();
  if (!run.evaluator().isRejected() && isWorthMaking) {
    take(run.makeRequestedGoals(), "");
    for (const TracedText &goal : run.otherGoals())
      if (run.isLeftToMake(goal.str()))
        take(makeOtherGoal(goal), goal.str());
  }
  run.finish();
  Branches branches = run.evaluator().isRejected() ? Branches() : run.evaluator().branches();
  for (const Command &command : commands)
    if (runsNvcc(command.words))
      branches.nvccCommands.insert(command.origin);
  dropIdleAssumptions(branches.undecided, commands);
  dropTriedSwitches(branches.switches);
  if (shared_ && shared_->work > kMuchWork)
    hasSpared_ |= std::erase_if(branches.undecided, [&](const Assumptions &each) {
                    return !shared_->triedAssumptions.insert(each).second;
                  }) > 0;
  branches.isLast = work_ > workLimit();
  commands_.add(std::move(commands), configuration);
  return branches;
}

/// Hundreds of examples may each include the same large makefile.
void MakeBuild::dropTriedSwitches(std::vector<Switch> &switches) {
  if (!shared_)
    return;
  std::erase_if(switches, [&](const Switch &each) {
    triedSwitches_.emplace(each.setting(), each.site);
    const bool isDropped =
        shared_->work > 4 * kMuchWork && shared_->triedSwitches.contains({each.setting(), each.site});
    hasSpared_ |= isDropped;
    return isDropped;
  });
}

void MakeBuild::explore(const Invocation &invocation) {
  // Single switches come first, so what a large makefile loses to this limit is mostly their combinations.
  constexpr size_t kMostWorkOnSwitches = size_t{1} << 25;
  const size_t workBefore = work_;
  const auto allowance = [&] { return kMostWorkOnSwitches + kMoreWorkPerMakefile * subMakefiles_.size(); };
  const auto evaluate = [&](const Configuration &configuration) {
    Branches branches = evaluateEveryGoal(invocation, configuration);
    branches.isLast |= work_ - workBefore > allowance();
    return branches;
  };
  if (!exploreConfigurations(context_, evaluate))
    reading_.gaps.push_back(
        {Span::whole(invocation.makefiles[0]),
         fmt::format(
             "not every switch of this makefile was tried: the limits are {} configurations and {} MiB of expansions",
             kMostConfigurations, allowance() >> 20)});
}

/// A makefile may hold only pattern rules for CUDA, and leave it to the user to name a target.
void MakeBuild::usePatternRules(const Invocation &top) {
  const Configuration unchanged;
  Run run(*this, top, unchanged);
  for (const TracedText &goal : *patternGoals_)
    commands_.add(run.make(goal).commands, unchanged);
  run.finish();
}

Reading MakeBuild::exploreFrom(const Invocation &top) {
  queued_.insert(keyOf(top));
  for (unexplored_.push_back(top); !unexplored_.empty() && work_ <= workLimit(); unexplored_.pop_front())
    explore(unexplored_.front());
  if (!unexplored_.empty())
    reading_.gaps.push_back(
        {Span::whole(buildFile_),
         fmt::format("not every sub-make was followed: the limit is {} MiB of expansions", workLimit() >> 20)});
  const auto compilesCuda = [](const Command &command) {
    return llvm::any_of(command.words, [](const TracedText &word) { return word.str().ends_with(".cu"); });
  };
  if (patternGoals_ && !patternGoals_->empty() && llvm::none_of(commands_.all(), compilesCuda))
    usePatternRules(top);
  reading_.commands = commands_.take();
  if (shared_) {
    shared_->work += work_;
    shared_->triedSwitches.merge(triedSwitches_);
  }
  return std::move(reading_);
}

Reading MakeBuild::follow(const Invocation &invocation) {
  reading_.commands = followRequestedGoals(invocation).commands;
  return std::move(reading_);
}

} // namespace culift::make
