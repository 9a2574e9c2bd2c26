#pragma once

#include "builds/reading.h"
#include "builds/switches.h"

#include <unordered_set>

namespace culift {

/// The commands of a build file's configurations, less those that tell nothing new.
class DistinctCommands {
public:
  /// Drops what the default configuration runs too. Drops them all if each is known from some configuration, or if
  /// they only have unknown values where others had words.
  void add(std::vector<Command> commands, const Configuration &configuration);

  const std::vector<Command> &all() const { return commands_; }
  std::vector<Command> take() { return std::move(commands_); }

private:
  /// Whether it is new.
  bool remember(const Command &command, bool needsNewWord);

  std::vector<Command> commands_;
  std::unordered_set<std::string> identities_, defaultIdentities_;
  /// Each known word so far, with the place of its command.
  std::unordered_set<std::string> words_;
};

} // namespace culift
