#include "builds/make/evaluator.h"

#include <llvm/ADT/STLExtras.h>

namespace culift::make {

namespace {

/// Takes ifeq, ifneq, ifdef or ifndef off the text, and gives it.
std::string_view takeTest(TracedText &text) {
  for (const std::string_view keyword : {"ifeq", "ifneq", "ifdef", "ifndef"}) {
    if (text.str().starts_with(keyword) && text.str()[keyword.size()] == '(')
      text = text.substr(0, keyword.size()) + TracedText(" ") + text.substr(keyword.size());
    if (takeKeyword(text, keyword))
      return keyword;
  }
  return "";
}

/// The two sides of (a,b) or "a" "b".
Words sidesOf(const TracedText &arguments) {
  const std::string &text = arguments.str();
  if (text.starts_with('(')) {
    Words sides = splitArguments(arguments.substr(1, text.rfind(')') - 1), 2);
    sides.resize(2);
    return {sides[0].substr(0, sides[0].str().find_last_not_of(kBlanks) + 1),
            sides[1].substr(sides[1].str().find_first_not_of(kBlanks))};
  }
  const size_t firstEnd = text.find(text[0], 1), second = text.find_first_not_of(kBlanks, firstEnd + 1);
  if (firstEnd == std::string::npos || second == std::string::npos)
    return {};
  return {arguments.substr(1, firstEnd - 1), arguments.substr(second + 1, text.rfind(text[second]) - second - 1)};
}

} // namespace

bool Evaluator::readConditional(const Line &line, size_t outerConditionals) {
  const std::string &start = line.statement.str();
  if (!start.starts_with("if") && !start.starts_with("else") && !start.starts_with("endif"))
    return false;
  TracedText text = line.statement;
  const bool isOpen = conditionals_.size() > outerConditionals;
  if (takeKeyword(text, "endif")) {
    if (isOpen)
      closeConditional();
  } else if (takeKeyword(text, "else")) {
    if (isOpen) {
      leaveBranch();
      enterBranch(text, line.span);
    }
  } else if (!takeTest(text).empty()) {
    conditionals_.push_back({.isSettled = !isActive()});
    enterBranch(line.statement, line.span);
  } else {
    return false;
  }
  return true;
}

std::optional<bool> Evaluator::compare(const TracedText &arguments) {
  const Words sides = sidesOf(arguments);
  if (sides.empty())
    return std::nullopt;
  const TracedText left = expander_.expandTest(sides[0]), right = expander_.expandTest(sides[1]);
  if (isDecidable(left) && isDecidable(right))
    return left.str() == right.str();
  if (!mayBeEqual(left, right) || (left.empty() && isNonEmpty(right) == true) ||
      (right.empty() && isNonEmpty(left) == true))
    return false;
  return std::nullopt;
}

std::optional<bool> Evaluator::isDefined(const TracedText &name) {
  const TracedText expanded = trim(expander_.expandTest(name));
  const std::optional<Variable> variable = expander_.find(expanded.str());
  expander_.machineQuestions += variable && variable->tellsMachine ? 1 : 0;
  return !expanded.isKnown() ? std::nullopt : variable ? isNonEmpty(variable->value) : false;
}

/// `text` is a test, or empty for a plain else.
void Evaluator::enterBranch(const TracedText &text, Span site) {
  if (conditionals_.back().isSettled)
    return;
  TracedText arguments = text;
  const std::string_view keyword = takeTest(arguments);
  const bool asksDefined = keyword.ends_with("def");
  const auto decide = [&]() -> std::optional<bool> {
    const std::optional<bool> holds = keyword.empty() ? true : asksDefined ? isDefined(arguments) : compare(arguments);
    return holds ? std::optional(*holds != keyword.starts_with("ifn")) : std::nullopt;
  };
  // The test may evaluate lines of its own, which are read only while the conditional is active.
  conditionals_.back().isActive = true;
  const size_t questions = expander_.machineQuestions;
  std::optional<bool> holds = decide();
  const TestShape shape(asksDefined ? TracedText("$(") + trim(arguments) + TracedText(")") : arguments);
  switchFinder_.consider(shape, decide);

  Conditional &open = conditionals_.back();
  open.asksMachine |= !holds || expander_.machineQuestions != questions || shape.namesMachine();
  open.testsOwnSwitch |= llvm::any_of(
      configuration_.switches, [&](const Switch &each) { return llvm::is_contained(shape.variables, each.name); });
  if (const auto assumed = configuration_.assumptions.find(site); !holds && assumed != configuration_.assumptions.end())
    holds = assumed->second;
  open.isActive = holds != false;
  open.isSettled = holds == true;
  if (holds)
    return;
  if (!open.before) {
    open.before = expander_.globals;
    open.firstUndecided = site;
  }
  expander_.work += open.before->size() * Expander::kCostOfReference;
  for (const bool outcome : {false, true}) {
    open.path[site] = outcome;
    Assumptions &path = undecided_.emplace_back();
    for (const Conditional &each : conditionals_)
      path.insert(each.path.begin(), each.path.end());
    expander_.work += path.size() * Expander::kCostOfReference;
  }
}

void Evaluator::leaveBranch() {
  Conditional &open = conditionals_.back();
  if (std::exchange(open.isActive, false) && open.before)
    open.outcomes.push_back(std::exchange(expander_.globals, *open.before));
  for (auto &[site, outcome] : open.path)
    outcome = false;
}

void Evaluator::closeConditional() {
  leaveBranch();
  Conditional &open = conditionals_.back();
  if (open.isSettled && open.before) {
    expander_.globals = std::move(open.outcomes.back());
    open.outcomes.pop_back();
  }
  for (const VariableTable &outcome : open.outcomes)
    mergeVariables(expander_.globals, outcome, open.firstUndecided);
  conditionals_.pop_back();
}

bool Evaluator::isSpeculative() const {
  return llvm::any_of(conditionals_, [](const Conditional &each) { return each.before.has_value(); });
}

bool Evaluator::dependsOnMachine() const { return llvm::any_of(conditionals_, std::mem_fn(&Conditional::asksMachine)); }

void Evaluator::noteTest(const TracedText &test, llvm::function_ref<std::optional<bool>()> decide) {
  if (testsSeen_.insert(test.origin()).second)
    switchFinder_.consider(TestShape(test), decide);
}

void Evaluator::eitherBranch(Span cause, llvm::function_ref<void()> first, llvm::function_ref<void()> second) {
  conditionals_.push_back(
      {.isActive = true, .isSettled = true, .asksMachine = true, .firstUndecided = cause, .before = expander_.globals});
  expander_.work += expander_.globals.size() * Expander::kCostOfReference;
  first();
  leaveBranch();
  conditionals_.back().isActive = true;
  second();
  closeConditional();
}

} // namespace culift::make
