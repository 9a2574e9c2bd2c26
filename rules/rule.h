#pragma once

#include "model/files.h"
#include "model/finding.h"
#include "model/rule_info.h"
#include "model/settings.h"

#include <memory>
#include <string_view>
#include <vector>

namespace culift {

class LinkGraph;
struct BinaryFacts;
struct BuildFacts;
struct SourceFacts;

/// All that was read. Rules use `files` only for the text around a fact.
struct Project {
  const Settings &settings;
  const Files &files;
  const BuildFacts &build;
  const SourceFacts &sources;
  const BinaryFacts &binaries;
  mutable std::shared_ptr<const LinkGraph> linkGraph; ///< Made by the first rule that calls linkGraphOf().
};

struct Rule {
  RuleInfo info;
  /// May report one place many times, once for each unit or configuration: repeats are merged, and the rule's name
  /// is filled in, afterwards.
  std::vector<Finding> (*check)(const Project &) = nullptr;
  /// In place of `check`, for a rule that gathers the findings of others into its own. It names those itself.
  void (*regroup)(const Project &, std::vector<Finding> &) = nullptr;
};

const std::vector<Rule> &allRules();
const Rule *findRule(std::string_view name);

/// Runs one rule and merges its repeats. Of findings with one place and subject the most severe stays, and of those
/// the one that needs no switch.
std::vector<Finding> runRule(const Rule &rule, const Project &project);

} // namespace culift
