#include "builds/make/switch_finder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::make {

namespace {

constexpr size_t kMostWordsInTest = 64;
constexpr std::string_view kSeparators = " \t,()\"'{}$";

} // namespace

TestShape::TestShape(const TracedText &test)
    : key(test.origin().file.str() + std::to_string(test.origin().offset) + test.str()) {
  const std::string &text = test.str();
  size_t end = 0;
  for (size_t start = 0; (start = text.find_first_not_of(kSeparators, end)) != std::string::npos;) {
    end = std::min(text.find_first_of(kSeparators, start), text.size());
    const std::string word = text.substr(start, end - start);
    const llvm::StringRef before = llvm::StringRef(text).take_front(start);
    if (!before.ends_with("$(") && !before.ends_with("${")) {
      if (word.find('%') == std::string::npos)
        literals.push_back(test.substr(start, end - start));
    } else if (isBlank(text[end])) {
      isPlain &= llvm::is_contained<std::string_view>(
          {"strip", "filter", "filter-out", "findstring", "firstword", "and", "or"}, word);
    } else if (text[end] != '$' && !llvm::is_contained(variables, word)) {
      variables.push_back(word);
    }
  }
  isPlain &= variables.size() + literals.size() <= kMostWordsInTest;
}

bool TestShape::namesMachine() const {
  return llvm::any_of(variables, describesMachine) ||
         (!literals.empty() &&
          llvm::all_of(literals, [](const TracedText &word) { return namesOtherPlatform(word.str()); }));
}

bool SwitchFinder::isSwitchable(const std::string &name) {
  if (name.size() == 1 && !llvm::isAlpha(name[0]))
    return false;
  if (name.find_first_of(":=") != std::string::npos || fixed_.contains(name) || expander_.isLocal(name) ||
      describesMachine(name))
    return false;
  const std::shared_ptr<Variable> variable = expander_.findGlobal(name);
  if (variable && (variable->isDerived || variable->origin == Origin::Override))
    return false;
  const size_t questions = expander_.machineQuestions;
  expander_.valueOf(name);
  return expander_.machineQuestions == questions;
}

void SwitchFinder::consider(const TestShape &shape, llvm::function_ref<std::optional<bool>()> decide) {
  if (!shape.isPlain || isTrying_)
    return;
  const llvm::SaveAndRestore trying(isTrying_, true);
  const llvm::SaveAndRestore questions(expander_.machineQuestions);
  std::string key = shape.key;
  for (const std::string &name : shape.variables)
    key += '\n' + expander_.valueOf(name).str();
  for (const std::string &name : shape.variables) {
    if (!isSwitchable(name))
      continue;
    const TracedText current = trim(expander_.valueOf(name));
    const auto test = [&](const TracedText &value) {
      expander_.locals.emplace_back(name, value);
      const std::optional<bool> holds = decide();
      expander_.locals.pop_back();
      return holds;
    };
    const auto [entry, isNew] = tried_.try_emplace(key + '\n' + name);
    if (isNew)
      entry->second = switchesOf(name, current, shape.literals, test);
    for (const Switch &setting : entry->second)
      candidates_.push_back({setting, current.empty()});
  }
}

std::vector<Switch> SwitchFinder::switches(llvm::function_ref<bool(const std::string &)> isUsedAsText) const {
  std::vector<Switch> result;
  for (const auto &[setting, wasEmpty] : candidates_) {
    const auto skipped = skipped_.find(setting.name);
    if (skipped != skipped_.end() &&
        (wasEmpty || !setting.value.isKnown() || skipped->second.contains(setting.value.str())))
      continue;
    if (setting.name == "MAKECMDGOALS" &&
        (!setting.value.isKnown() || llvm::StringRef(setting.value.str()).contains("clean")))
      continue;
    const bool isFlag = wasEmpty && !setting.value.isKnown() && !isUsedAsText(setting.name);
    result.push_back({setting.name, isFlag ? TracedText("1") : setting.value});
    // A large makefile runs out of its budget before all are tried.
    result.back().isUrgent = mentionsGpu(setting.name);
  }
  return result;
}

} // namespace culift::make
