#include "builds/make/rule_search.h"

#include "builds/make/syntax.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift::make {

namespace {

constexpr size_t kLongestChain = 16;

bool matchesAnything(const PatternRule &pattern) { return pattern.targets[0].str() == "%"; }

} // namespace

bool RuleSearch::exists(const std::string &name) const {
  const Presence presence = presenceOf(context_, directory_ / name);
  return presence == Presence::File || presence == Presence::Folder;
}

/// From a listing, since most of the names that a search tries are in none of its many folders.
bool RuleSearch::mayHold(const std::string &folder, const std::string &name) const {
  const auto [listing, isNew] = listings_.try_emplace(folder);
  if (const Path path = isNew ? directory_ / folder : Path(); isNew && !isOfSystem(context_, path)) {
    const auto [names, isUnlisted] = expander_.memo.folders.try_emplace(path);
    for (const Path entry : isUnlisted ? context_.files.list(path) : std::vector<Path>())
      names->second.insert(entry.name());
    listing->second = &names->second;
  }
  return !listing->second || name.starts_with('.') || listing->second->contains(llvm::StringRef(name).split('/').first);
}

std::optional<TracedText> RuleSearch::locate(const TracedText &name) const {
  if (exists(name.str()))
    return name;
  const auto within = [&](const TracedText &folder) {
    return plainName(folder + TracedText(folder.str().ends_with('/') ? "" : "/") + name);
  };
  const auto firstFolder = [&]() -> std::optional<TracedText> {
    for (const auto &[pattern, folder] : rules_.searchPaths) {
      if (pattern != "%" && !matchesPattern(pattern, name.str()))
        continue;
      expander_.work += Expander::kCostOfReference;
      if (!mayHold(folder.str(), name.str()) && !rules_.hasTargetNamed(name.str()))
        continue;
      if (const TracedText path = within(folder); exists(path.str()) || rules_.find(path.str()))
        return folder;
    }
    return std::nullopt;
  };
  const auto [entry, isNew] = searchFolders_.try_emplace(name.str());
  if (isNew && !name.str().starts_with('/'))
    entry->second = firstFolder();
  return entry->second ? std::optional(within(*entry->second)) : std::nullopt;
}

bool RuleSearch::oughtToExist(const TracedText &name) const {
  return rules_.find(name.str()) || locate(name) || rules_.prerequisites.contains(name.str());
}

void RuleSearch::expandAgain(const TracedText &target, Rule &rule) {
  if (!rules_.find(".SECONDEXPANSION"))
    return;
  expander_.locals.emplace_back("@", target);
  expander_.locals.emplace_back("*", rule.stem);
  for (Words *list : {&rule.prerequisites, &rule.orderOnly}) {
    *list = splitAt(expander_.expand(join(*list)));
    std::ranges::transform(*list, list->begin(), plainName);
  }
  expander_.locals.resize(expander_.locals.size() - 2);
}

/// A pattern without a slash matches the last part of a name, whose folder then goes before the prerequisites.
std::vector<std::pair<const PatternRule *, Rule>> RuleSearch::candidatesFor(const TracedText &target) {
  const size_t folderLength = target.str().rfind('/') + 1;
  const TracedText folder = target.substr(0, folderLength), file = target.substr(folderLength);
  std::vector<std::pair<const PatternRule *, Rule>> candidates;
  bool isSpecific = !chain_.empty() || rules_.hasKnownSuffix(target.str());
  expander_.work += rules_.patterns.size();
  for (const PatternRule &pattern : rules_.patterns) {
    if (llvm::is_contained(chain_, &pattern) || (isSpecific && matchesAnything(pattern) && !pattern.rule.isDoubleColon))
      continue;
    for (const TracedText &written : pattern.targets) {
      const bool isWhole = written.str().find('/') != std::string::npos;
      const std::optional<TracedText> stem = stemOf(written.str(), isWhole ? target : file);
      if (!stem || stem->empty())
        continue;
      Rule rule = pattern.rule;
      rule.stem = isWhole ? *stem : folder + *stem;
      for (TracedText &word : llvm::concat<TracedText>(rule.prerequisites, rule.orderOnly))
        if (word.str().find('%') != std::string::npos)
          word = isWhole ? withStem(word, *stem) : folder + withStem(word, *stem);
      expandAgain(target, rule);
      rule.prerequisites = expandWildcards(context_, directory_, std::move(rule.prerequisites));
      expander_.work += (rule.prerequisites.size() + 1) * Expander::kCostOfReference;
      isSpecific |= !matchesAnything(pattern);
      candidates.emplace_back(&pattern, std::move(rule));
      break;
    }
  }
  std::erase_if(candidates, [&](const auto &each) {
    return isSpecific && matchesAnything(*each.first) && !each.second.isDoubleColon;
  });
  std::ranges::stable_sort(candidates, {}, [](const auto &each) { return each.second.stem.size(); });
  return candidates;
}

std::optional<Rule> RuleSearch::search(const TracedText &target) {
  auto candidates = candidatesFor(target);
  for (auto &[pattern, rule] : candidates)
    if (llvm::all_of(rule.prerequisites, [&](const TracedText &name) { return oughtToExist(name); }))
      return std::move(rule);
  for (auto &[pattern, rule] : candidates) {
    if (rule.isDoubleColon || chain_.size() == kLongestChain || expander_.work > Expander::kMostWork)
      continue;
    chain_.push_back(pattern);
    const bool canBeMade =
        llvm::all_of(rule.prerequisites, [&](const TracedText &name) { return oughtToExist(name) || search(name); });
    chain_.pop_back();
    if (canBeMade)
      return std::move(rule);
  }
  return std::nullopt;
}

std::optional<Rule> RuleSearch::findPatternRule(const TracedText &target) {
  if (std::optional<Rule> rule = search(target))
    return rule;
  if (locate(target))
    return std::nullopt;
  // A source or header may be generated, or lie in a submodule that is not checked out. The rule meant is then the
  // one whose source is there, or else the only one that the makefile offers.
  auto candidates = candidatesFor(target);
  std::erase_if(candidates,
                [](const auto &each) { return each.second.prerequisites.empty() || !each.second.recipe->ruleLine; });
  for (auto &[pattern, rule] : candidates)
    if (pattern->rule.prerequisites[0].str().find('%') != std::string::npos && locate(rule.prerequisites[0]))
      return std::move(rule);
  if (candidates.size() == 1 && !matchesAnything(*candidates[0].first))
    return std::move(candidates[0].second);
  return std::nullopt;
}

} // namespace culift::make
