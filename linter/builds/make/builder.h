#pragma once

#include "builds/make/evaluator.h"
#include "builds/make/rule_search.h"

namespace culift::make {

/// What making a goal would run.
struct Work {
  std::vector<Command> commands;
  std::vector<Invocation> makes;
};

/// Walks from a goal to its sources and expands the recipes, as make's second phase does when all is out of date.
class Builder {
public:
  static constexpr size_t kDeepestPrerequisite = 500;

  Builder(const BuildContext &context, const Invocation &invocation, Evaluator &evaluator);

  /// Leaves out what an earlier goal has made with the same variables.
  Work make(const TracedText &goal);
  bool hasMade(const std::string &target) const { return made_.contains(target); }

private:
  /// A target as those that depend on it see it.
  struct Made {
    TracedText name;
    bool isForced = false;
    size_t goal = 0;
    std::set<std::vector<const VariableTable *>> inherited;
  };

  const Made &visit(const TracedText &target, const Scope *inherited);
  std::vector<Rule> rulesFor(const TracedText &target);
  void followRule(const TracedText &target, Rule rule, const Scope *handedDown, Made &made);
  void runRecipe(const Rule &rule, const MakeRule &facts);
  void runCommand(const TracedText &text, const RecipeLine &line, const MakeRule &facts);
  const Environment &environment();

  const BuildContext &context_;
  const Invocation &invocation_;
  Evaluator &evaluator_;
  Expander &expander_;
  const Rules &rules_;
  RuleSearch search_;
  std::unordered_map<std::string, Made> made_;
  std::optional<Environment> globalEnvironment_, targetEnvironment_;
  Work work_;
  size_t goal_ = 0, depth_ = 0;
};

} // namespace culift::make
