#pragma once

#include "builds/make/expander.h"
#include "builds/make/rules.h"
#include <unordered_map>

namespace culift::make {

/// Finds files along the search paths, and the pattern rule that makes a target.
class RuleSearch {
public:
  RuleSearch(const BuildContext &context, Path directory, const Rules &rules, Expander &expander)
      : context_(context), directory_(directory), rules_(rules), expander_(expander) {}

  /// The name under which a file or target is found, here or along the search paths.
  std::optional<TracedText> locate(const TracedText &name) const;
  bool exists(const std::string &name) const;
  /// The rule, with its stem filled in.
  std::optional<Rule> findPatternRule(const TracedText &target);
  /// Expands the prerequisites once more, if the makefile asks for that.
  void expandAgain(const TracedText &target, Rule &rule);

private:
  std::vector<std::pair<const PatternRule *, Rule>> candidatesFor(const TracedText &target);
  std::optional<Rule> search(const TracedText &target);
  bool mayHold(const std::string &folder, const std::string &name) const;
  bool oughtToExist(const TracedText &name) const;

  const BuildContext &context_;
  Path directory_;
  const Rules &rules_;
  Expander &expander_;
  std::vector<const PatternRule *> chain_;
  mutable llvm::StringMap<const llvm::StringSet<> *> listings_;
  mutable std::unordered_map<std::string, std::optional<TracedText>> searchFolders_;
};

} // namespace culift::make
