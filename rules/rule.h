#pragma once

#include "model/rule_info.h"
#include "program/project.h"

#include <string_view>
#include <vector>

namespace culift {

/// Each rules/FEATURE/my_rule.md is a rule's page, and my_rule.cpp beside it defines `Rule rules::myRule()`.
struct Rule {
  /// May report one place many times, once for each unit or configuration: repeats are merged, and the rule's name
  /// is filled in, afterwards.
  std::vector<Finding> (*check)(const Project &) = nullptr;
  /// In place of `check`, for a rule that gathers the findings of others into its own. It names those itself.
  void (*regroup)(const Project &, std::vector<Finding> &) = nullptr;
  /// It only suspects what a compiler would refuse, so under --compile the compiler sees the code as it is.
  bool yieldsToCompiler = false;
  RuleInfo info; ///< Filled in from the page.
};

/// `page` is the path of an embedded file.
Rule withPage(Rule rule, std::string_view page);

const std::vector<Rule> &allRules();
const Rule *findRule(std::string_view name);

/// Runs one rule and merges its repeats. Of findings with one place and subject the most severe stays, and of those
/// the one that needs no switch.
std::vector<Finding> runRule(const Rule &rule, const Project &project);

} // namespace culift
