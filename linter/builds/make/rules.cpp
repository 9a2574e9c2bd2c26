#include "builds/make/rules.h"

#include "builds/make/syntax.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift::make {

namespace {

std::string signatureOf(const PatternRule &pattern) {
  return join(pattern.targets).str() + ":" + join(pattern.rule.prerequisites).str();
}

} // namespace

TracedText plainName(const TracedText &name) {
  size_t start = 0;
  while (name.str().compare(start, 2, "./") == 0 && name.str().find_first_not_of('/', start + 1) != std::string::npos)
    start = name.str().find_first_not_of('/', start + 1);
  return name.substr(start);
}

void Rules::add(const TracedText &target, Rule rule) {
  if (target.str() == ".SUFFIXES" && rule.prerequisites.empty())
    suffixes_.clear();
  for (const TracedText &word : rule.prerequisites) {
    if (target.str() == ".PHONY")
      phony.insert(word.str());
    else if (target.str() != ".SUFFIXES")
      prerequisites.insert(word.str());
    else
      addSuffix(word);
  }
  const auto [entry, isNew] = indexOfTarget_.try_emplace(target.str(), targets.size());
  if (isNew)
    targets.push_back({target});
  fileNames_.insert(llvm::StringRef(target.str()).substr(target.str().rfind('/') + 1));
  targets[entry->second].rules.push_back(std::move(rule));
}

void Rules::addSuffix(const TracedText &suffix) {
  if (llvm::is_contained(suffixes_, suffix.str()))
    return;
  if (suffixes_.size() < kMostSuffixes)
    suffixes_.push_back(suffix.str());
  else if (!droppedSuffix)
    droppedSuffix = suffix.origin();
}

VariableTable &Rules::variablesOf(const std::string &targetOrPattern) {
  return targetOrPattern.find('%') == std::string::npos ? targetVariables_[targetOrPattern]
                                                        : patternVariables_[targetOrPattern];
}

void Rules::addSuffixRule(const std::string &from, const std::string &to) {
  const Target *target = find(from + to);
  if (!target)
    return;
  const auto last = std::find_if(target->rules.rbegin(), target->rules.rend(), std::mem_fn(&Rule::hasRecipe));
  if (last == target->rules.rend())
    return;
  const PatternRule pattern{{TracedText("%" + to)},
                            {.prerequisites = {TracedText("%" + from)}, .recipe = last->recipe}};
  if (llvm::none_of(patterns, [&](const PatternRule &each) { return signatureOf(each) == signatureOf(pattern); }))
    patterns.push_back(pattern);
}

void Rules::finish() {
  std::unordered_map<std::string, size_t> remaining;
  for (const PatternRule &pattern : patterns)
    ++remaining[signatureOf(pattern)];
  std::erase_if(patterns, [&](const PatternRule &pattern) { return --remaining[signatureOf(pattern)] > 0; });
  for (const std::string &from : suffixes_) {
    addSuffixRule(from, "");
    for (const std::string &to : suffixes_)
      addSuffixRule(from, to);
  }
  std::erase_if(patterns, [](const PatternRule &pattern) { return !pattern.rule.hasRecipe(); });
}

const Target *Rules::find(const std::string &name) const {
  const auto found = indexOfTarget_.find(name);
  return found == indexOfTarget_.end() ? nullptr : &targets[found->second];
}

std::vector<const VariableTable *> Rules::variablesFor(const TracedText &target) const {
  std::multimap<size_t, const VariableTable *> byStemLength;
  if (const auto own = targetVariables_.find(target.str()); own != targetVariables_.end())
    byStemLength.emplace(0, &own->second);
  for (const auto &[pattern, table] : patternVariables_)
    if (const std::optional<TracedText> stem = stemOf(pattern, target))
      byStemLength.emplace(stem->size(), &table);
  const auto tables = llvm::make_second_range(byStemLength);
  return {tables.begin(), tables.end()};
}

bool Rules::hasKnownSuffix(std::string_view name) const {
  return llvm::any_of(suffixes_, [&](const std::string &suffix) { return name.ends_with(suffix); });
}

} // namespace culift::make
