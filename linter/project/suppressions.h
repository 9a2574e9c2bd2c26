#pragma once

#include "model/finding.h"
#include "project/suppression_comments.h"

#include <set>

namespace culift {

/// Obeys the project's suppression comments, and remembers which of them were needed.
class Suppressions {
public:
  /// `rules` are all the names there are, and `active` those that this run applies.
  Suppressions(const Files &files, std::vector<std::string_view> rules, std::set<std::string_view> active)
      : files_(files), rules_(std::move(rules)), active_(std::move(active)) {}

  bool suppresses(const Finding &finding);
  /// The comments of `file` that are mistaken or were not needed. Ask after all calls of suppresses().
  std::vector<Finding> unusedIn(Path file);

private:
  struct Suppression {
    Directive directive;
    Span covered;
    Span closing; ///< The comment that ends a block.
    std::set<std::string> usedFor;
  };

  std::vector<Suppression> &suppressionsIn(Path file);
  bool suppressesAt(Span place, const std::string &rule);
  std::optional<Finding> complaintAbout(const Suppression &suppression) const;

  const Files &files_;
  std::vector<std::string_view> rules_;
  std::set<std::string_view> active_;
  std::map<Path, std::vector<Suppression>> byFile_;
};

} // namespace culift
