#pragma once

#include "build/words.h"
#include "model/finding.h"

#include <functional>
#include <map>
#include <optional>
#include <set>

namespace culift {

/// A variable that the user may set, with a value that takes the build down another branch.
struct Switch {
  std::string name;
  TracedText value;
};

/// Stands for any value that no conditional names. It is unknown in a command, but equal to nothing in a test.
TracedText anyOtherValue();
/// Whether a test on the text can be decided: it has no unknown part but `anyOtherValue()`.
bool isDecidable(const TracedText &text);

/// Whether a name or value stands for another operating system or processor.
bool namesOtherPlatform(std::string_view word);
/// Whether a variable of that name tells the machine or its toolkit, and so is not for the user to choose.
bool describesMachine(std::string_view name);

/// The values worth trying for one variable of a conditional. `test` decides the conditional for a value, and
/// `literals` are the words written in it.
std::vector<Switch> switchesOf(const std::string &name, const TracedText &current, const Words &literals,
                               const std::function<std::optional<bool>(const TracedText &)> &test);

/// The outcomes taken for granted of conditionals that cannot be decided.
using Assumptions = std::map<Span, bool>;

struct Configuration {
  std::vector<Switch> switches;
  Assumptions assumptions;

  /// Added to the condition under which the build file was reached.
  Condition condition(Condition outer) const;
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

/// Evaluates the default configuration, then each switch alone or under those that revealed it. A switch that brings
/// new nvcc commands is also paired with every other. False if some were left untried.
bool exploreConfigurations(const std::function<Branches(const Configuration &)> &evaluate);

} // namespace culift
