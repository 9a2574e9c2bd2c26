#include "build/read_build.h"

#include "build/command/parse_command.h"
#include "build/reading.h"

#include <algorithm>
#include <unordered_set>

#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace {

using Reader = Reading (*)(const BuildContext &);
const std::vector<Reader> kReaders = {};

void addSteps(std::vector<Command> &commands, const Files &files, BuildFacts &facts) {
  std::unordered_set<std::string> seen;
  for (Command &command : commands) {
    const std::string identity = identityOf(command);
    const Condition &condition = command.condition;
    const bool isDefault = condition == Condition();
    if (seen.contains(identity) ||
        !seen.insert(isDefault ? identity : identity + (condition.speculative ? '?' : '!') + condition.when).second)
      continue;
    if (std::optional<Step> step = parseCommand(std::move(command), files, facts.gaps))
      facts.steps.push_back(std::move(*step));
  }
}

} // namespace

BuildFacts readBuild(const Settings &settings, const Files &files, const Inventory &inventory) {
  const BuildContext context{settings, files, inventory};
  BuildFacts facts;
  std::vector<Command> commands;
  for (const Reader read : kReaders) {
    Reading reading = read(context);
    std::ranges::move(reading.commands, std::back_inserter(commands));
    llvm::append_range(facts.cmake, reading.cmake);
    llvm::append_range(facts.gaps, reading.gaps);
  }
  std::ranges::stable_partition(commands, [](const Command &each) { return each.condition == Condition(); });
  addSteps(commands, files, facts);
  llvm::sort(facts.gaps);
  facts.gaps.erase(llvm::unique(facts.gaps), facts.gaps.end());
  return facts;
}

} // namespace culift
