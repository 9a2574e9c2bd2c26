#pragma once

#include "model/build_facts.h"

namespace culift {

/// A variable of culift's own environment, as a build file gets to see it.
std::optional<std::string> callersValueOf(const std::string &name);

/// The environment that culift was started in. Build files are first read without it, so that it never hides a
/// default, and then once more with it, if they asked for a variable that is set.
class CallerEnvironment {
public:
  /// Nothing until reveal() is called.
  std::optional<std::string> find(std::string_view name);
  /// Every name that was asked for, set or not.
  const std::set<std::string> &asked() const { return asked_; }
  /// False if that would change no answer.
  bool reveal();
  bool isRevealed() const { return isRevealed_; }
  /// Names the variables that may have led to a command which the build has only with them.
  Condition conditionOf(const Command &command) const;

private:
  std::set<std::string> asked_;
  bool isRevealed_ = false;
};

/// Puts $NAME for the values of the variables that the finding stands under: a report may be published.
void hideEnvironment(Finding &finding);

} // namespace culift
