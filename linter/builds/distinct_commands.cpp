#include "builds/distinct_commands.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {

bool DistinctCommands::remember(const Command &command, bool needsNewWord) {
  std::string identity = identityOf(command);
  if (command.condition == Condition())
    defaultIdentities_.insert(identity);
  bool hasNewWord = false;
  for (const TracedText &word : command.words)
    hasNewWord |= word.isKnown() && words_.insert(word.str() + '\n' + std::to_string(command.origin.offset)).second;
  return identities_.insert(std::move(identity) + (command.condition.speculative ? '?' : '!')).second &&
         (hasNewWord || !needsNewWord);
}

void DistinctCommands::add(std::vector<Command> commands, const Configuration &configuration) {
  // Most builds have one configuration, so nothing is remembered until a second comes.
  if (commands_.empty()) {
    commands_ = std::move(commands);
    return;
  }
  if (identities_.empty())
    for (const Command &command : commands_)
      remember(command, false);
  std::erase_if(commands, [&](const Command &command) { return defaultIdentities_.contains(identityOf(command)); });
  const bool hasOtherValue =
      llvm::any_of(configuration.switches, [](const Switch &each) { return !each.value.isKnown(); });
  bool isNew = configuration.switches.empty() && configuration.assumptions.empty();
  for (const Command &command : commands)
    isNew |= remember(command, hasOtherValue);
  if (isNew)
    std::ranges::move(commands, std::back_inserter(commands_));
}

} // namespace culift
