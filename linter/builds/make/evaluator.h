#pragma once

#include "builds/make/invocation.h"
#include "builds/make/makefiles.h"
#include "builds/make/rules.h"
#include "builds/make/switch_finder.h"

namespace culift::make {

/// Reads the makefiles of one invocation in one configuration, as make's first phase does.
class Evaluator : private Expander::Listener {
public:
  static constexpr size_t kDeepestInclude = 32;

  Evaluator(const BuildContext &context, Makefiles &makefiles, TriedTests &triedTests, const Invocation &invocation,
            const Configuration &configuration);

  Expander &expander() { return expander_; }
  const Rules &rules() const { return rules_; }
  std::string defaultGoal();
  /// What the recipes of the scope in force are given.
  Environment exportedVariables();
  /// Whether a variable or a recipe names nvcc, CUDA's files or another make.
  bool mayReachCuda();
  /// Whether a recipe, as it expands outside any target, does.
  bool recipesMayReachCuda();
  bool isSwitchable(const std::string &name) { return expander_.findGlobal(name) && switchFinder_.isSwitchable(name); }
  /// The makefile answers a switch of this configuration with $(error).
  bool isRejected() const { return isRejected_; }
  Branches branches();

  std::vector<Gap> gaps;
  std::vector<Span> machineStops; ///< Each $(error) that is reached through a question about the machine.
  std::set<Path> filesRead;

private:
  /// An open conditional. Once a test of it is undecided, each branch starts from `before` and leaves an outcome.
  struct Conditional {
    bool isActive = false;
    bool isSettled = false;
    bool asksMachine = false;
    bool testsOwnSwitch = false;
    Span firstUndecided;
    std::optional<VariableTable> before;
    std::vector<VariableTable> outcomes;
    Assumptions path;
  };

  // evaluator.cpp
  void start();
  void readFile(Path file, const TracedText &spelled);
  void readLines(std::span<const Line> lines);
  void readStatement(const Line &line);
  bool readDirective(TracedText text, Span span);
  void include(const TracedText &name, bool isOptional, Span directive);
  void setSearchPath(const Words &words);
  void assign(const Assignment &assignment, VariableTable &table);
  Variable newVariable(const Assignment &assignment, bool isRecursive);
  void finish();
  bool anyRecipeLine(llvm::function_ref<bool(const TracedText &)> matches) const;
  void evaluate(const TracedText &text) override;
  void stop(const TracedText &message, Span call) override;

  // rule_lines.cpp
  void readRule(const Line &line);
  void assignToTargets(const Words &targets, const Assignment &assignment);
  void addRule(const Words &targets, const TracedText &rest, bool isDoubleColon);
  Words fileNames(const TracedText &text);

  // conditionals.cpp
  bool readConditional(const Line &line, size_t outerConditionals);
  void enterBranch(const TracedText &text, Span site);
  void leaveBranch();
  void closeConditional();
  std::optional<bool> compare(const TracedText &arguments);
  std::optional<bool> isDefined(const TracedText &name);
  bool isActive() const { return conditionals_.empty() || conditionals_.back().isActive; }
  bool isSpeculative() const;
  bool dependsOnMachine() const;
  void noteTest(const TracedText &test, llvm::function_ref<std::optional<bool>()> decide) override;
  void eitherBranch(Span cause, llvm::function_ref<void()> first, llvm::function_ref<void()> second) override;

  const BuildContext &context_;
  Makefiles &makefiles_;
  const Invocation &invocation_;
  const Configuration &configuration_;
  Expander expander_;
  SwitchFinder switchFinder_;
  Rules rules_;
  std::vector<Conditional> conditionals_;
  std::vector<Assumptions> undecided_;
  std::set<Span> testsSeen_;
  std::set<Path> malformedFiles_;
  std::vector<Path> including_;
  std::vector<TracedText> missingIncludes_;
  std::map<std::string, bool> exports_;
  std::shared_ptr<Recipe> openRecipe_;
  char recipePrefix_ = '\t';
  Origin origin_ = Origin::Default;
  bool exportsAll_ = false, isRejected_ = false, isFinished_ = false;
};

} // namespace culift::make
