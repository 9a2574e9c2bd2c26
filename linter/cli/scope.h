#pragma once

#include "cli/request.h"

#include <set>

namespace culift {

struct BuildFacts;

/// The part of the project that a request asks about.
class Scope {
public:
  Scope(const Request &request, const BuildFacts &build);

  /// Whether the file is among the given paths and not excluded.
  bool holds(Path file) const;
  /// Whether the finding touches the given paths, and its own file is not excluded or exempt from its rule.
  bool reports(const Finding &finding) const;

private:
  bool isGiven(Path file) const;

  const Request &request_;
  std::set<Path> given_;
  bool isWholeProject_ = false;
  /// The build files whose commands a given build file has a say in.
  std::set<Path> influenced_;
};

} // namespace culift
