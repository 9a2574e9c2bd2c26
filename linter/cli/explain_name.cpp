#include "cli/explain_name.h"

#include "cli/explain_rule.h"
#include "knowledge/api.h"
#include "knowledge/signatures.h"
#include "knowledge/table.h"
#include "report/style.h"
#include "rules/api/fixes/sketches.h"
#include "rules/rule.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

struct Explanation {
  std::string description;
  std::set<std::pair<Version, std::string>> history;
  std::vector<std::string> paragraphs;
  std::string code;
  std::set<std::string_view> rules;
};

std::string sentence(llvm::StringRef clause) {
  return clause.take_front().upper() + clause.drop_front().str() + (clause.ends_with(":") ? "" : ".");
}

void addRemoval(const Api &api, Explanation &explanation) {
  const Successor successor = successorOf(api);
  explanation.description = fmt::format("a {} of {}", api.kindName(), libraryTitle(api.library));
  if (api.deprecated)
    explanation.history.emplace(*api.deprecated,
                                api.compilerWarns ? "deprecated" : "deprecated, in a comment or manual only");
  if (api.lastSeen && api.lastSeen != api.deprecated)
    explanation.history.emplace(*api.lastSeen, api.removed ? "last known to have it" : "still has it");
  if (api.removed)
    explanation.history.emplace(*api.removed,
                                api.isRemovalExact() ? "removed" : "gone; an earlier release may have removed it");
  explanation.paragraphs.push_back(sentence(successor.advice));
  if (successor.fix == Successor::Fix::Sketch) {
    const std::string sketch = sketchFor(successor.replacement, api.name, {});
    const auto [reason, code] = llvm::StringRef(sketch).split('\n');
    explanation.paragraphs.push_back(sentence(reason));
    explanation.code = code;
  }
  if (!successor.rule.empty())
    explanation.rules.insert(successor.rule);
  if (successor.rule.empty() && api.removed)
    explanation.rules.insert(api.kind == Api::Kind::Header ? "removed-header" : "removed-api");
  if (successor.rule.empty() && api.compilerWarns)
    explanation.rules.insert("deprecated-api");
}

std::string changeOf(const OldSignature &old) {
  std::string change = fmt::format("no longer takes {} argument{}", old.count, old.count == 1 ? "" : "s");
  if (old.position == OldSignature::kLast)
    change = "no longer takes a trailing debug_synchronous";
  else if (old.position > 0)
    change = fmt::format("no longer takes {} as argument {}",
                         old.oldType == "integer" ? "an integer" : fmt::format("'{}'", old.oldType), old.position);
  if (old.scope == OldSignature::Scope::All)
    return change;
  if (old.scope == OldSignature::Scope::Host)
    return change + ", except in CUDA files";
  return change +
         (old.scope == OldSignature::Scope::C ? ", in C" : ", except through the C++ overload in cuda_runtime.h");
}

void addSignatures(std::string_view name, Explanation &explanation) {
  for (const OldSignature &old : oldSignatures(name)) {
    explanation.description = fmt::format("a function of {}", libraryTitle(old.library));
    explanation.history.emplace(old.changed, changeOf(old));
    explanation.rules.insert("changed-signature");
  }
  const std::vector<Wrapper> wrappers = wrappersFor(name);
  if (wrappers.empty())
    return;
  const Wrapper &wrapper = wrappers.back();
  const auto parameters =
      llvm::map_range(wrapper.parameters, [](const auto &each) { return llvm::StringRef(each.name); });
  explanation.paragraphs.push_back(fmt::format("From CUDA {}, in place of {}({}):", wrapper.bodies.front().since.str(),
                                               name, llvm::join(parameters, ", ")));
  explanation.code = llvm::join(wrapper.bodies.front().statements, ";\n") + ";";
}

void addProvided(std::string_view name, Explanation &explanation) {
  for (const Row &row : readTable("provided"))
    if (llvm::is_contained(row.list("names"), name)) {
      const std::string where =
          row["side"] == "any" ? "every compiler" : fmt::format("sm_{} and later", row["architecture"]);
      explanation.history.emplace(*row.version("since"), fmt::format("declared with ({}) for {}",
                                                                     llvm::join(row.list("parameters"), ", "), where));
    }
}

/// The name itself has not changed, so the rule that looks at it says what can go wrong.
void addWatchingRule(std::string_view name, Explanation &explanation) {
  for (const Row &row : findRows("watched", name)) {
    explanation.rules.insert(row["rule"]);
    if (const Rule *rule = findRule(row["rule"]); rule && explanation.paragraphs.empty())
      explanation.paragraphs.push_back(
          fmt::format("It is neither deprecated nor removed, but may be part of this problem: {}", rule->info.summary));
  }
}

} // namespace

std::vector<std::string_view> explainedNames() {
  std::set<std::string_view> names;
  for (const std::string_view table : {"api", "signatures", "watched"})
    for (const Row &row : readTable(table))
      names.insert(row["name"]);
  return {names.begin(), names.end()};
}

std::vector<std::string_view> namesMeantBy(std::string_view typed, const std::vector<std::string_view> &known) {
  // A name may be pasted from a compiler's message, in quotes or brackets, or as a call.
  llvm::StringRef name = llvm::StringRef(typed).trim(" '\"`");
  name = name.starts_with("<") ? name.trim("<>") : name;
  name.consume_back("()");
  name.consume_front("::");
  if (const auto exact = std::ranges::find(known, std::string_view(name)); exact != known.end())
    return {*exact};
  const std::string ending = "::" + name.substr(name.rfind('.') + 1).str();
  std::vector<std::string_view> names;
  std::ranges::copy_if(known, std::back_inserter(names), [&](std::string_view each) { return each.ends_with(ending); });
  return names;
}

void explainName(llvm::raw_ostream &out, std::string_view name) {
  Explanation explanation;
  if (const std::optional<Api> api = findApi(name))
    addRemoval(*api, explanation);
  addSignatures(name, explanation);
  addProvided(name, explanation);
  addWatchingRule(name, explanation);

  out << Styled{kBold, name} << (explanation.description.empty() ? "" : ": ") << explanation.description << '\n';
  if (!explanation.history.empty())
    out << '\n';
  for (const auto &[release, event] : explanation.history)
    out << fmt::format("  CUDA {:<4}  {}\n", release.str(), event);
  for (const std::string &paragraph : explanation.paragraphs)
    out << '\n' << wrapped(paragraph);
  if (!explanation.code.empty())
    out << '\n' << indented(explanation.code);
  if (!explanation.rules.empty())
    out << "\nSee also: culift explain " << llvm::join(explanation.rules, ", culift explain ") << '\n';
}

} // namespace culift
