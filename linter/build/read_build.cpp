#include "build/read_build.h"

#include "build/autoconf/read_autoconf.h"
#include "build/build_file.h"
#include "build/cmake/read_cmake.h"
#include "build/command/parse_command.h"
#include "build/compile_commands.h"
#include "build/make_and_scripts.h"
#include "build/meson/read_meson.h"
#include "build/msbuild/read_visual_studio.h"
#include "build/python/read_setup_py.h"
#include "project/file_kinds.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace {

constexpr std::array kReaders = {readMakeAndScripts, readCMake,        readSetupPy,        readMeson,
                                 readAutoconf,       readVisualStudio, readCompileCommands};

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

/// A reader passes over a file whose text shows no sign of CUDA, which is also how one looks that cannot be read.
void noteUnreadableFiles(const BuildContext &context, std::vector<Gap> &gaps) {
  for (const Path file : llvm::make_filter_range(context.inventory.files, isBuildFile))
    if (llvm::Error error = readBuildText(context.files, file).takeError())
      gaps.push_back({Span::whole(file), llvm::toString(std::move(error))});
}

} // namespace

BuildFacts readBuild(const Settings &settings, const Files &files, const Inventory &inventory) {
  const BuildContext context{settings, files, inventory};
  Reading reading;
  for (const auto read : kReaders)
    reading.append(read(context));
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
