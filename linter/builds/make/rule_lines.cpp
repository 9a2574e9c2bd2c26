#include "builds/make/evaluator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::make {

namespace {

constexpr size_t kMostPairs = 4'000'000;

bool isPattern(const TracedText &word) { return word.str().find('%') != std::string::npos; }

/// `lib.a(one.o two.o)` needs its members, and they alone are in `$^`.
Words withMembersOfArchives(Words names) {
  bool isInside = false;
  for (TracedText &name : names) {
    if (const size_t open = name.str().find(".a("); open != std::string::npos && !std::exchange(isInside, true))
      name = name.substr(open + 3);
    if (isInside && name.str().ends_with(')')) {
      name = name.substr(0, name.size() - 1);
      isInside = false;
    }
  }
  std::erase_if(names, std::mem_fn(&TracedText::empty));
  return names;
}

} // namespace

/// A blank after a backslash belongs to the name, and so does one in a reference that awaits a second expansion.
Words Evaluator::fileNames(const TracedText &text) {
  Words names;
  size_t end = 0;
  for (size_t start = 0; (start = text.str().find_first_not_of(kBlanks, end)) != std::string::npos;) {
    end = findOutsideReferences(text.str(), kBlanks, start);
    TracedText name = plainName(text.substr(start, end - start));
    if (name.str().find('\\') != std::string::npos)
      name = replaceAll(name, "\\ ", TracedText(" "));
    names.push_back(std::move(name));
  }
  return expandWildcards(context_, invocation_.directory, std::move(names));
}

void Evaluator::readRule(const Line &line) {
  const bool isWritten = findOutsideReferences(line.statement.str(), ":") != std::string::npos;
  const TracedText text = isWritten ? line.statement : expander_.expand(line.statement);
  const auto expanded = [&](const TracedText &part) { return isWritten ? expander_.expand(part) : part; };
  const size_t colon = findOutsideReferences(text.str(), ":");
  if (colon == std::string::npos) {
    if (isNonEmpty(text) == true && !line.raw.str().starts_with('\t') && malformedFiles_.insert(line.span.file).second)
      gaps.push_back(
          {line.span, "this line is neither a rule nor an assignment, so it and others like it are skipped"});
    return;
  }
  if (isFinished_)
    return;
  const bool isGrouped = colon > 0 && text.str()[colon - 1] == '&', isDoubleColon = text.str()[colon + 1] == ':';
  const Words targets = fileNames(expanded(text.substr(0, colon - (isGrouped ? 1 : 0))));
  const TracedText rest = text.substr(text.str().find_first_not_of(kBlanks, colon + (isDoubleColon ? 2 : 1)));
  const size_t semicolon = findOutsideReferences(rest.str(), ";");
  if (findOutsideReferences(rest.str(), "=") < semicolon)
    if (const std::optional<Assignment> assignment = parseAssignment(rest))
      return assignToTargets(targets, *assignment);
  const TracedText prerequisites = expanded(rest.substr(0, semicolon));
  openRecipe_ = std::make_shared<Recipe>(Recipe{line.span});
  if (semicolon != std::string::npos) {
    // A # after the semicolon is the shell's, so the command is taken from the line as it was written.
    const size_t written = findOutsideReferences(line.raw.str(), ";");
    const TracedText command = isWritten ? line.raw.substr(written + 1) : rest.substr(semicolon + 1);
    openRecipe_->lines.push_back({command, extentOf(trim(command)), isSpeculative()});
  }
  addRule(targets, prerequisites, isDoubleColon);
}

void Evaluator::assignToTargets(const Words &targets, const Assignment &assignment) {
  for (const TracedText &target : targets) {
    VariableTable &table = rules_.variablesOf(target.str());
    const VariableTable before = isSpeculative() ? table : VariableTable();
    const Scope own{&table};
    const llvm::SaveAndRestore<const Scope *> scope(expander_.scope, &own);
    assign(assignment, table);
    if (isSpeculative())
      mergeVariables(table, before, assignment.name.origin());
  }
}

void Evaluator::addRule(const Words &targets, const TracedText &rest, bool isDoubleColon) {
  const size_t colon = findOutsideReferences(rest.str(), ":"), bar = findOutsideReferences(rest.str(), "|", colon + 1);
  const Rule rule{.prerequisites = withMembersOfArchives(fileNames(rest.substr(colon + 1, bar - colon - 1))),
                  .orderOnly = bar == std::string::npos ? Words() : fileNames(rest.substr(bar + 1)),
                  .recipe = openRecipe_,
                  .isDoubleColon = isDoubleColon};
  const size_t pairs = targets.size() * (rule.prerequisites.size() + rule.orderOnly.size() + 1);
  expander_.work += pairs * Expander::kCostOfReference;
  if (pairs > kMostPairs)
    return;
  if (colon == std::string::npos && !targets.empty() && isPattern(targets[0]))
    return rules_.addPattern(targets, rule);
  const TracedText pattern = plainName(trim(rest.substr(0, colon == std::string::npos ? 0 : colon)));
  for (const TracedText &target : targets) {
    Rule own = rule;
    if (!pattern.empty()) {
      own.stem = stemOf(pattern.str(), target).value_or(target);
      for (TracedText &word : llvm::concat<TracedText>(own.prerequisites, own.orderOnly))
        word = withStem(word, own.stem);
    }
    rules_.add(target, std::move(own));
    const bool isSpecial = target.str().starts_with('.') && target.str().find('/') == std::string::npos;
    std::shared_ptr<Variable> &goal = expander_.globals[".DEFAULT_GOAL"];
    if (!isSpecial && (!goal || goal->value.empty()))
      goal = std::make_shared<Variable>(Variable{.value = target, .isRecursive = false});
  }
}

} // namespace culift::make
