#include "builds/make/evaluator.h"

#include "knowledge/embedded.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::make {

namespace {

/// Moves `at` to the endef that closes the define there, and gives what stands between.
TracedText takeDefinition(std::span<const Line> lines, size_t &at) {
  Words body;
  for (size_t depth = 1; ++at < lines.size();) {
    TracedText statement = lines[at].raw.str().starts_with('\t') ? TracedText() : lines[at].statement;
    depth += takeKeyword(statement, "define") ? 1 : 0;
    if (takeKeyword(statement, "endef") && --depth == 0)
      break;
    body.push_back(joinContinuations(lines[at].raw));
  }
  return join(body, "\n");
}

bool callsFunction(std::string_view text) {
  for (size_t at = 0; (at = text.find('$', at)) != std::string_view::npos; ++at)
    if (text.substr(at, skipReference(text, at) - at).find_first_of(kBlanks) != std::string_view::npos)
      return true;
  return false;
}

bool mayLeadToCuda(const TracedText &value) {
  const llvm::StringRef text = value.str();
  return llvm::any_of(std::array{"nvcc", "-lcu", "/cuda", "(MAKE)", "{MAKE}", "make ", ".cu ", "-x cu"},
                      [&](const char *sign) { return text.contains(sign); }) ||
         text.ends_with(".cu");
}

/// What a compiler writes for make holds no flags. Automake keeps such files in .deps.
bool listsOnlyDependencies(llvm::StringRef included, const Rules &rules) {
  return included.contains(".deps/") || (rules.find(included.str()) && included.contains_insensitive("dep"));
}

} // namespace

Evaluator::Evaluator(const BuildContext &context, Makefiles &makefiles, TriedTests &triedTests,
                     const Invocation &invocation, const Configuration &configuration)
    : context_(context), makefiles_(makefiles), invocation_(invocation), configuration_(configuration),
      expander_(context, invocation.directory, invocation.environment, makefiles.memo, *this, gaps),
      switchFinder_(expander_, invocation.fixed, triedTests) {
  start();
  for (const Path file : invocation.makefiles)
    readFile(file, TracedText(file.relativeTo(invocation.directory)));
  finish();
}

void Evaluator::start() {
  const auto define = [&](const std::string &name, const TracedText &value, Origin origin) {
    expander_.globals[name] = std::make_shared<Variable>(Variable{value, origin, origin == Origin::CommandLine});
  };
  static const std::vector<Line> builtIn =
      splitLines(TracedText(embeddedFile("linter/builds/assets/built_in_rules.txt")));
  readLines(builtIn);
  origin_ = Origin::File;
  define("CURDIR", TracedText(invocation_.directory.str()), Origin::File);
  define("MAKEFILE_LIST", {}, Origin::File);
  define("MAKELEVEL", TracedText(std::to_string(invocation_.level)), Origin::Environment);
  if (!invocation_.goals.empty())
    define("MAKECMDGOALS", TracedText(llvm::join(invocation_.goals, " ")), Origin::Default);
  for (const auto &[name, value] : invocation_.overrides)
    define(name, value, Origin::CommandLine);
  for (const Switch &setting : configuration_.switches)
    define(setting.name, setting.value, Origin::CommandLine);
}

void Evaluator::readFile(Path file, const TracedText &spelled) {
  llvm::Expected<const Makefile &> makefile = makefiles_.load(file);
  if (!makefile)
    return gaps.push_back({Span::whole(file), llvm::toString(makefile.takeError())});
  // A file may include itself once more behind a guard.
  if (llvm::count(including_, file) > 1 || including_.size() == kDeepestInclude)
    return gaps.push_back(
        {spelled.origin(), fmt::format("'{}' includes itself, or includes nest deeper than {}, so it is not read again",
                                       spelled.str(), kDeepestInclude)});
  filesRead.insert(file);
  assign({TracedText("MAKEFILE_LIST"), "+=", TracedText(spelled.str())}, expander_.globals);
  including_.push_back(file);
  readLines(makefile->lines);
  including_.pop_back();
}

void Evaluator::evaluate(const TracedText &text) { readLines(splitLines(text)); }

void Evaluator::readLines(std::span<const Line> lines) {
  const size_t outerConditionals = conditionals_.size();
  const llvm::SaveAndRestore outerRecipe(openRecipe_, {});
  for (size_t at = 0; at < lines.size() && expander_.work <= Expander::kMostWork; ++at) {
    const Line &line = lines[at];
    expander_.work += Expander::kCostOfReference + line.raw.size();
    if (openRecipe_ && line.raw.str().starts_with(recipePrefix_)) {
      if (isActive())
        openRecipe_->lines.push_back({line.raw.substr(1), line.span, isSpeculative()});
      continue;
    }
    if (line.statement.empty())
      continue;
    if (!line.assignment && readConditional(line, outerConditionals))
      continue;
    std::optional<Assignment> definition =
        line.assignment && line.assignment->isDefine ? line.assignment : std::nullopt;
    if (definition)
      definition->value = takeDefinition(lines, at);
    const std::optional<Assignment> &assignment = definition ? definition : line.assignment;
    if (isActive())
      openRecipe_ = nullptr;
    if (isActive() && assignment)
      assign(*assignment, expander_.globals);
    else if (isActive())
      readStatement(line);
    // An override counts on the user to have set the variable.
    else if (assignment && !assignment->isOverride && dependsOnMachine())
      switchFinder_.noteSkipped(assignment->name.str(), assignment->value);
  }
  while (conditionals_.size() > outerConditionals)
    closeConditional();
}

void Evaluator::readStatement(const Line &line) {
  if (!readDirective(line.statement, line.span))
    readRule(line);
}

bool Evaluator::readDirective(TracedText text, Span span) {
  const auto operands = [&] { return splitAt(expander_.expand(text)); };
  const bool isOptional = takeKeyword(text, "-include") || takeKeyword(text, "sinclude");
  if (isOptional || takeKeyword(text, "include")) {
    for (const TracedText &name : fileNames(expander_.expand(text)))
      include(name, isOptional, span);
  } else if (const bool exports = takeKeyword(text, "export"); exports || takeKeyword(text, "unexport")) {
    exportsAll_ = text.empty() ? exports : exportsAll_;
    for (const TracedText &name : operands())
      exports_[name.str()] = exports;
  } else if (takeKeyword(text, "vpath")) {
    setSearchPath(operands());
  } else if (const bool overrides = takeKeyword(text, "override"); takeKeyword(text, "undefine")) {
    const std::string name = join(operands()).str();
    if (const auto variable = expander_.findGlobal(name); variable && (overrides || variable->origin <= Origin::File))
      expander_.globals[name] = nullptr;
  } else {
    return overrides;
  }
  return true;
}

void Evaluator::include(const TracedText &name, bool isOptional, Span directive) {
  const TracedText spelled(name.str(), directive);
  std::vector<Path> folders = {invocation_.directory};
  llvm::append_range(folders, invocation_.includeFolders);
  for (const Path folder : folders)
    if (presenceOf(context_, folder / name.str()) == Presence::File)
      return readFile(folder / name.str(), spelled);
  if (isOptional || name.str().ends_with(".d"))
    return;
  // Settings that the user is told to copy from a sample.
  for (const std::string suffix : {".example", ".sample", ".template", ".default", ".dist"})
    if (const Path sample = invocation_.directory / (name.str() + suffix); context_.files.isFile(sample))
      return readFile(sample, spelled);
  missingIncludes_.push_back(spelled);
  if (!llvm::StringRef(name.str()).contains_insensitive("dep"))
    expander_.missingInclude = directive;
}

void Evaluator::setSearchPath(const Words &words) {
  if (words.size() < 2)
    std::erase_if(rules_.searchPaths,
                  [&](const auto &entry) { return words.empty() || entry.first == words[0].str(); });
  for (size_t index = 1; index < words.size(); ++index)
    for (TracedText &folder : splitAt(words[index], ":"))
      rules_.searchPaths.emplace_back(words[0].str(), std::move(folder));
}

Variable Evaluator::newVariable(const Assignment &assignment, bool isRecursive) {
  const size_t questions = expander_.machineQuestions;
  Variable variable{isRecursive ? assignment.value : expander_.expand(assignment.value),
                    assignment.isOverride ? Origin::Override : origin_, isRecursive};
  if (assignment.operation == "!=")
    variable.value = expander_.runShell(variable.value, extentOf(assignment.value));
  variable.isPrivate = assignment.isPrivate;
  variable.tellsMachine =
      expander_.machineQuestions != questions || (assignment.operation != "?=" && dependsOnMachine());
  variable.isDerived = assignment.operation == "+=" || callsFunction(assignment.value.str());
  return variable;
}

void Evaluator::assign(const Assignment &assignment, VariableTable &table) {
  const std::string name = trim(expander_.expand(assignment.name)).str();
  const std::string &operation = assignment.operation;
  const bool isGlobal = &table == &expander_.globals;
  const auto findOld = [&] {
    return isGlobal ? expander_.findGlobal(name) : table.contains(name) ? table[name] : nullptr;
  };
  if (assignment.isExported)
    exports_[name] = true;
  std::shared_ptr<Variable> old = findOld();
  if ((operation == "?=" && expander_.find(name)) ||
      (old && old->origin > (assignment.isOverride ? Origin::Override : origin_)))
    return;
  if (old && old->origin == Origin::Environment)
    exports_.try_emplace(name, true);
  const bool appends = operation == "+=" && old;
  Variable variable = newVariable(assignment, appends ? old->isRecursive || old->origin == Origin::Environment
                                                      : operation != ":=" && operation != "!=");
  variable.appendsToOuter = appends ? old->appendsToOuter : operation == "+=" && !isGlobal;
  if (appends) {
    // The table and this function hold it; any other holder is a branch or an expansion, and needs the old value.
    const bool isShared = old.use_count() > 2 || findOld() != old;
    TracedText whole = isShared ? old->value : std::move(old->value);
    whole += whole.empty() || variable.value.empty() ? "" : " ";
    whole += variable.value;
    variable.value = whole.size() > kLongestValue ? TracedText::unknown(assignment.name.origin()) : std::move(whole);
    variable.tellsMachine |= old->tellsMachine;
  }
  if (name == ".RECIPEPREFIX")
    recipePrefix_ = variable.value.empty() ? '\t' : variable.value.str()[0];
  table[name] = std::make_shared<Variable>(std::move(variable));
}

bool Evaluator::anyRecipeLine(llvm::function_ref<bool(const TracedText &)> matches) const {
  llvm::DenseSet<const Recipe *> seen;
  const auto hasMatch = [&](const Rule &rule) {
    return rule.recipe && seen.insert(rule.recipe.get()).second &&
           llvm::any_of(rule.recipe->lines, [&](const RecipeLine &line) { return matches(line.text); });
  };
  return llvm::any_of(rules_.targets, [&](const Target &target) { return llvm::any_of(target.rules, hasMatch); }) ||
         llvm::any_of(rules_.patterns, [&](const PatternRule &pattern) { return hasMatch(pattern.rule); });
}

bool Evaluator::mayReachCuda() {
  return llvm::any_of(expander().globals,
                      [&](const auto &each) {
                        return each.second && each.second->origin >= Origin::File && mayLeadToCuda(each.second->value);
                      }) ||
         anyRecipeLine(mayLeadToCuda);
}

bool Evaluator::recipesMayReachCuda() {
  const llvm::SaveAndRestore keptGaps(gaps);

  return anyRecipeLine([&](const TracedText &line) {
    const llvm::StringRef text = line.str();
    if (const llvm::StringRef command = text.ltrim("@-+ \t"); command.starts_with("echo ") || command.starts_with("#"))
      return false;
    return text.contains("NVCC") || text.contains("$(eval") || mayLeadToCuda(expander_.expand(line));
  });
}

void Evaluator::stop(const TracedText &message, Span call) {
  if (isFinished_ || isSpeculative())
    return;
  if (dependsOnMachine())
    machineStops.push_back(call);
  isRejected_ |= !conditionals_.empty() && conditionals_.back().testsOwnSwitch;
  if (configuration_.switches.empty() && message.isKnown())
    gaps.push_back(
        {call, fmt::format("make stops here with \"{}\"; the rest is read as if it went on", trim(message).str())});
}

void Evaluator::finish() {
  isFinished_ = true;
  exportsAll_ |= rules_.find(".EXPORT_ALL_VARIABLES") != nullptr;
  setSearchPath(splitAt(TracedText("% ") + expander_.valueOf("VPATH") + TracedText(" :")));
  rules_.finish();
  if (rules_.droppedSuffix)
    gaps.push_back({rules_.droppedSuffix,
                    fmt::format("only {} suffixes are known, so the rules for this one and later ones are not followed",
                                Rules::kMostSuffixes)});
  for (const TracedText &name : missingIncludes_)
    if (!listsOnlyDependencies(name.str(), rules_))
      gaps.push_back(
          {name.origin(),
           name.isKnown()
               ? fmt::format("the included file '{}' is missing, so the flags and rules in it are not checked",
                             name.str())
               : "the name of this included file is unknown, so the flags and rules in it are not checked"});
}

std::string Evaluator::defaultGoal() { return trim(expander_.valueOf(".DEFAULT_GOAL")).str(); }

Environment Evaluator::exportedVariables() {
  Environment exported = invocation_.environment;
  std::map<std::string, bool> names = exports_;
  for (const auto &[name, variable] : expander_.globals)
    if (variable && (variable->origin == Origin::CommandLine || (exportsAll_ && variable->origin >= Origin::File)))
      names.try_emplace(name, true);
  const llvm::SaveAndRestore keptGaps(gaps);
  for (const auto &[name, isExported] : names) {
    const std::optional<Variable> variable = expander_.find(name);
    const bool isMacro = variable && variable->value.str().find_first_of('\n') != std::string::npos;
    if (isExported && !isMacro && name != "MAKEFILE_LIST" && name != "CURDIR" && !name.starts_with('.'))
      exported[name] = expander_.valueOf(name);
    else
      exported.erase(name);
  }
  return exported;
}

Branches Evaluator::branches() {
  const auto isUsedAsText = [&](const std::string &name) {
    return llvm::any_of(filesRead, [&](Path file) { return makefiles_.usesAsText(file, name); });
  };
  return {switchFinder_.switches(isUsedAsText), undecided_};
}

} // namespace culift::make
