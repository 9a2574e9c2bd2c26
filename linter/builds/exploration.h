// The search through the configurations of a build, which the readers of all build systems share.

#pragma once

#include "builds/words.h"
#include "model/files.h"
#include "model/finding.h"

#include "builds/reading.h"
#include <functional>
#include <map>
#include <set>

namespace culift {

/// A variable that the user may set, with a value that takes the build down another branch.
struct Switch {
  std::string name;
  TracedText value;
  /// The test that looks at it, if the reader tells. Switches of one test are tried together.
  Span site;
  /// The value only stands for whatever the user would pass.
  bool isPlaceholder = false;
  /// It is tried ahead of the others.
  bool isUrgent = false;
  Setting::Kind kind = Setting::Kind::Variable;

  Setting setting() const;
};

/// The outcomes taken for granted of conditionals that cannot be decided.
using Assumptions = std::map<Span, bool>;

struct Configuration {
  std::vector<Switch> switches;
  Assumptions assumptions;
  /// Whether it is the first try of an urgent switch.
  bool isUrgent = false;

  /// Null if it does not set the variable.
  const Switch *find(std::string_view name) const;
  std::optional<bool> assumed(Span conditional) const;

  /// Added to the condition under which the build file was reached.
  Condition condition(Condition outer) const;
  /// A condition that also quotes the assumed conditionals.
  Condition spelledOut(const Files &files) const;
  /// An architecture that is the value of a switch is the user's choice, not the build's, so it becomes unknown.
  void hideChosenArchitectures(Words &words) const;
};

/// What one evaluation came across.
struct Branches {
  std::vector<Switch> switches;
  std::vector<Assumptions> undecided;
  std::set<Span> nvccCommands;
  bool isLast = false; ///< A limit was reached, so no more configurations are tried.
};

constexpr size_t kMostConfigurations = 256;

/// Evaluates the default configuration, then each switch alone or under those that revealed it, and assumptions last.
/// A switch that brings new nvcc commands is also paired with every other. False if some switches were left untried.
/// The caller's environment is one more configuration, so none is explored under it.
bool exploreConfigurations(const BuildContext &context, const std::function<Branches(const Configuration &)> &evaluate);

} // namespace culift
