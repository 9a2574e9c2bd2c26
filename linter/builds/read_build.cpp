#include "builds/read_build.h"

#include "builds/build_file.h"
#include "builds/command/parse_command.h"
#include "builds/database/compile_commands.h"
#include "builds/systems.h"
#include "model/file_kinds.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace {

void addSteps(std::vector<Command> &commands, const Files &files, BuildFacts &facts) {
  std::unordered_map<std::string, std::vector<Condition>> seen;
  for (Command &command : commands) {
    std::vector<Condition> &conditions = seen[identityOf(command)];
    if (!conditions.empty() && (conditions.front() == Condition() || llvm::is_contained(conditions, command.condition)))
      continue;
    conditions.push_back(command.condition);
    if (std::optional<Step> step = parseCommand(std::move(command), files, facts.gaps))
      facts.steps.push_back(std::move(*step));
  }
}

/// A reader passes over a file whose text shows no sign of CUDA, which is also how one looks that cannot be read.
void noteUnreadableFiles(const BuildContext &context, std::vector<Gap> &gaps) {
  for (const Path file : llvm::make_filter_range(context.inventory.files, isBuildFile))
    if (llvm::Error error = readBuildText(context.files, file).takeError())
      gaps.push_back({Span::whole(file), llvm::toString(std::move(error))});
}

} // namespace

BuildFacts readBuild(const Settings &settings, const Files &files, const Inventory &inventory) {
  Reading reading;
  const BuildContext context{settings, files, inventory, reading.filesRead};
  for (const BuildSystem &system : buildSystems()) {
    Reading more = system.read(context);
    // A script may run make, whose commands are marked already.
    for (Command &command : more.commands)
      command.system = command.system ? command.system : &system;
    reading.append(std::move(more));
  }
  noteUnreadableFiles(context, reading.gaps);
  BuildFacts facts{
      .cmake = std::move(reading.cmake), .gaps = std::move(reading.gaps), .filesRead = std::move(reading.filesRead)};
  std::ranges::stable_partition(reading.commands, [](const Command &each) { return each.condition == Condition(); });
  addSteps(reading.commands, files, facts);
  dropCoveredDatabaseSteps(settings, facts.steps);
  llvm::sort(facts.gaps);
  facts.gaps.erase(llvm::unique(facts.gaps), facts.gaps.end());
  return facts;
}

} // namespace culift
