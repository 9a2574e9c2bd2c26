#include "builds/make/builder.h"

#include "builds/systems.h"

#include <algorithm>
#include <deque>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::make {

namespace {

constexpr size_t kCostOfShellCommand = 512;

Words withoutRepeats(const Words &words) {
  std::unordered_set<std::string_view> seen;
  Words result;
  for (const TracedText &word : words)
    if (seen.insert(word.str()).second)
      result.push_back(word);
  return result;
}

/// The commands of an expanded recipe line, which a variable of several lines multiplies.
Words commandsOf(const TracedText &line) {
  const std::string &text = line.str();
  Words commands;
  for (size_t start = 0, end = 0; (start = text.find_first_not_of("@-+ \t\n", end)) != std::string::npos;) {
    for (end = text.find('\n', start); end != std::string::npos && text[end - 1] == '\\';)
      end = text.find('\n', end + 1);
    commands.push_back(replaceAll(line.substr(start, end - start), "\\\n\t", TracedText("\\\n")));
  }
  return commands;
}

bool isSourceOrHeader(llvm::StringRef name) {
  return llvm::is_contained<llvm::StringRef>({"c", "cc", "cpp", "cxx", "cu", "h", "hh", "hpp", "cuh"},
                                             name.rsplit('.').second);
}

} // namespace

Builder::Builder(const BuildContext &context, const Invocation &invocation, Evaluator &evaluator)
    : context_(context), invocation_(invocation), evaluator_(evaluator), expander_(evaluator.expander()),
      rules_(evaluator.rules()), search_(context, invocation.directory, rules_, expander_) {}

Work Builder::make(const TracedText &goal) {
  ++goal_;
  visit(plainName(goal), nullptr);
  return std::exchange(work_, {});
}

/// One rule for each recipe that would run, holding the prerequisites of the others too.
std::vector<Rule> Builder::rulesFor(const TracedText &target) {
  const Target *written = rules_.find(target.str());
  std::vector<Rule> rules = written ? written->rules : std::vector<Rule>();
  for (Rule &rule : rules)
    search_.expandAgain(target, rule);
  if (!rules.empty() && rules[0].isDoubleColon)
    return rules;
  std::vector<Rule> recipes;
  for (const Rule &rule : rules) {
    if (rule.hasRecipe() && !rule.recipe->lines[0].isSpeculative)
      recipes.clear();
    if (rule.hasRecipe())
      recipes.push_back(rule);
  }
  if (recipes.empty() && !rules_.phony.contains(target.str()) &&
      !(isSourceOrHeader(target.str()) && search_.locate(target)))
    if (std::optional<Rule> found = search_.findPatternRule(target))
      recipes.push_back(std::move(*found));
  if (recipes.empty() && !rules.empty())
    recipes.push_back(rules[0]);
  for (Rule &chosen : recipes) {
    for (const Rule &rule : rules) {
      if (rule.recipe == chosen.recipe)
        continue;
      llvm::append_range(chosen.prerequisites, rule.prerequisites);
      llvm::append_range(chosen.orderOnly, rule.orderOnly);
    }
  }
  return recipes;
}

const Builder::Made &Builder::visit(const TracedText &target, const Scope *inherited) {
  Made &made = made_.try_emplace(target.str(), Made{target}).first->second;
  std::vector<const VariableTable *> tables;
  for (const Scope *each = inherited; each; each = each->outer)
    tables.push_back(each->table);
  expander_.work += Expander::kCostOfReference;
  if (std::exchange(made.goal, goal_) == goal_ || !made.inherited.insert(std::move(tables)).second ||
      expander_.work > Expander::kMostWork)
    return made;
  if (depth_ == kDeepestPrerequisite) {
    evaluator_.gaps.push_back(
        {target.origin(),
         fmt::format("prerequisites nest deeper than {}, so the rest are not followed", kDeepestPrerequisite)});
    return made;
  }
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  std::deque<Scope> scopes;
  const Scope *own = inherited, *handedDown = inherited;
  const std::vector<const VariableTable *> ownTables = rules_.variablesFor(target);
  for (const VariableTable *table : llvm::reverse(ownTables)) {
    own = &scopes.emplace_back(Scope{table, own});
    handedDown = &scopes.emplace_back(Scope{table, handedDown, /*isInherited=*/true});
  }
  const llvm::SaveAndRestore scope(expander_.scope, own);
  std::vector<Rule> rules = rulesFor(target);
  const std::optional<TracedText> found = search_.locate(target);
  made.isForced = !found || rules_.phony.contains(target.str());
  if (found && llvm::none_of(rules, std::mem_fn(&Rule::hasRecipe)))
    made.name = *found;
  if (made.name.str() != target.str() && rules_.find(made.name.str()))
    made.isForced = visit(made.name, handedDown).isForced;
  for (Rule &rule : rules)
    followRule(target, std::move(rule), handedDown, made);
  return made;
}

void Builder::followRule(const TracedText &target, Rule rule, const Scope *handedDown, Made &made) {
  for (TracedText &prerequisite : rule.prerequisites) {
    const Made &inner = visit(prerequisite, handedDown);
    made.isForced |= inner.isForced;
    if (inner.name.str() != prerequisite.str())
      prerequisite = inner.name;
  }
  for (const TracedText &prerequisite : rule.orderOnly)
    visit(prerequisite, handedDown);
  if (!rule.hasRecipe())
    return;
  const Span first = rule.recipe->lines.front().span, last = rule.recipe->lines.back().span;
  runRecipe(rule, {rule.recipe->ruleLine, first.file == last.file && first <= last ? first.through(last) : first,
                   target, withoutRepeats(rule.prerequisites), made.isForced});
}

void Builder::runRecipe(const Rule &rule, const MakeRule &facts) {
  const TracedText all = join(facts.prerequisites);
  const TracedText &target = facts.target;
  expander_.locals = {{"|", join(rule.orderOnly)},
                      {"+", join(rule.prerequisites)},
                      {"?", all},
                      {"*", rule.stem.empty() && rules_.hasKnownSuffix(target.str())
                                ? target.substr(0, target.str().rfind('.'))
                                : rule.stem},
                      {"^", all},
                      {"<", rule.prerequisites.empty() ? TracedText() : rule.prerequisites[0]},
                      {"@", target}};
  // A makefile that never sets it expects it from a parent makefile or the environment, and fails without.
  if (!expander_.find("NVCC"))
    expander_.locals.emplace_back("NVCC", TracedText("nvcc"));
  targetEnvironment_.reset();
  const bool isOneShell = rules_.find(".ONESHELL") != nullptr;
  Words script;
  for (const RecipeLine &line : rule.recipe->lines) {
    for (const TracedText &command : commandsOf(expander_.expand(line.text))) {
      if (isOneShell)
        script.push_back(command);
      else
        runCommand(command, line, facts);
    }
  }
  if (isOneShell)
    runCommand(join(script, "\n"), {{}, facts.recipe, rule.recipe->lines[0].isSpeculative}, facts);
  expander_.locals.clear();
}

const Environment &Builder::environment() {
  std::optional<Environment> &known = expander_.scope ? targetEnvironment_ : globalEnvironment_;
  if (!known)
    known = evaluator_.exportedVariables();
  return *known;
}

void Builder::runCommand(const TracedText &text, const RecipeLine &line, const MakeRule &facts) {
  // A built-in rule is written nowhere, so the place that asks for its target stands in.
  const Span origin = line.span ? line.span : facts.target.origin();
  // Most lines only print, make a folder or list dependencies, and do so in every configuration.
  std::string key = invocation_.directory.str() + '\n' + text.str();
  for (const auto &[name, value] : environment())
    if (llvm::StringRef(text.str()).contains(name))
      key += '\n' + name + '=' + value.str();
  if (const auto idle = expander_.memo.idleCommands.find(key); idle != expander_.memo.idleCommands.end()) {
    expander_.work += kCostOfShellCommand * idle->second;
    return;
  }
  shell::Interpreter interpreter(context_, invocation_.directory, environment(), origin);
  interpreter.run(text);
  expander_.work += kCostOfShellCommand * interpreter.commandCount();
  shell::Record &record = interpreter.record();
  if (record.calls.empty() && record.gaps.empty() && record.scripts.empty())
    expander_.memo.idleCommands[key] = interpreter.commandCount();
  llvm::append_range(evaluator_.gaps, record.gaps);
  evaluator_.filesRead.insert(record.scripts.begin(), record.scripts.end());
  for (shell::Call &call : record.calls) {
    const Condition condition{.speculative = line.isSpeculative || call.isSpeculative};
    if (!call.isMake) {
      work_.commands.push_back({.system = &buildSystem("make"),
                                .directory = call.directory,
                                .condition = condition,
                                .origin = record.scripts.contains(call.origin.file) ? call.origin : origin,
                                .words = std::move(call.words),
                                .makeRule = facts});
    } else if (std::optional<Invocation> invocation = parseInvocation(call, context_.files)) {
      invocation->condition = condition;
      work_.makes.push_back(std::move(*invocation));
    }
  }
}

} // namespace culift::make
