#pragma once

#include "builds/make/variables.h"

#include <llvm/ADT/StringSet.h>
#include <unordered_set>

namespace culift::make {

struct RecipeLine {
  TracedText text;
  Span span;
  bool isSpeculative = false;
};

/// Shared by the targets of a rule, and filled as the lines after it are read.
struct Recipe {
  Span ruleLine;
  std::vector<RecipeLine> lines;
};

struct Rule {
  Words prerequisites;
  Words orderOnly;
  std::shared_ptr<Recipe> recipe;
  TracedText stem;
  bool isDoubleColon = false;

  bool hasRecipe() const { return !recipe->lines.empty(); }
};

struct Target {
  TracedText name;
  std::vector<Rule> rules;
};

struct PatternRule {
  Words targets;
  Rule rule;
};

/// The rules of a makefile.
class Rules {
public:
  static constexpr size_t kMostSuffixes = 256;

  /// Takes note of special targets such as .PHONY too.
  void add(const TracedText &target, Rule rule);
  void addPattern(Words targets, Rule rule) { patterns.push_back({std::move(targets), std::move(rule)}); }
  VariableTable &variablesOf(const std::string &targetOrPattern);
  /// Turns suffix rules into pattern rules, and drops the pattern rules that later ones replace or cancel.
  void finish();

  const Target *find(const std::string &name) const;
  /// Those of the target itself first.
  std::vector<const VariableTable *> variablesFor(const TracedText &target) const;
  /// Whether some target in any folder has the name's last part.
  bool hasTargetNamed(llvm::StringRef name) const { return fileNames_.contains(name.substr(name.rfind('/') + 1)); }
  bool hasKnownSuffix(std::string_view name) const;

  std::vector<Target> targets; ///< In the order written.
  std::vector<PatternRule> patterns;
  std::unordered_set<std::string> phony;
  std::unordered_set<std::string> prerequisites;
  /// A pattern of names, and a folder in which to look for them.
  std::vector<std::pair<std::string, TracedText>> searchPaths;
  Span droppedSuffix; ///< The first beyond the limit.

private:
  void addSuffix(const TracedText &suffix);
  void addSuffixRule(const std::string &from, const std::string &to);

  std::unordered_map<std::string, size_t> indexOfTarget_;
  std::unordered_map<std::string, VariableTable> targetVariables_;
  std::map<std::string, VariableTable> patternVariables_;
  std::vector<std::string> suffixes_;
  llvm::StringSet<> fileNames_;
};

/// As make spells a file: without a leading "./".
TracedText plainName(const TracedText &name);

} // namespace culift::make
