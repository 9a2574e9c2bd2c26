#pragma once

#include "cli/request.h"
#include "cli/switched_code.h"

#include <set>
#include <span>

namespace culift {

/// The part of the project that a request asks about.
class Scope {
public:
  Scope(const Request &request, const BuildFacts &build);

  /// From now on a given build file also touches the code that it may switch on, and a given folder what it includes.
  void widen(const Files &files, const BuildFacts &build, const SourceFacts &sources);

  /// Whether the file is among the given paths and is not excluded.
  bool holds(Path file) const;
  /// Whether the finding touches the given paths, and its own file is not left out so, or exempt from its rule.
  bool reports(const Finding &finding) const;

private:
  bool isGiven(Path file) const;
  bool isLeftOut(Path file) const;

  const Request &request_;

  std::set<Path> given_;
  bool isWholeProject_ = false;
  /// The build files whose commands a given build file has a say in.
  std::set<Path> influenced_;
  /// What the sources and build files in a given folder include from outside it, and so cannot build without.
  std::set<Path> included_;
  SwitchedCode switched_;
};

} // namespace culift
