#include "builds/read_build.h"

#include "builds/build_file.h"
#include "builds/command/parse_command.h"
#include "builds/database/compile_commands.h"
#include "builds/systems.h"
#include "model/file_kinds.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "builds/command/programs.h"
#include "builds/edit/build_text.h"
#include "knowledge/toolkit_paths.h"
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
      gaps.push_back(Gap::total(file, llvm::toString(std::move(error))));
}

/// A job may stay on an older toolkit beside one for the target. With none beside it, it is what will be moved.
void setAsideOlderToolkits(const Settings &settings, const std::vector<Pin> &pins, std::vector<Command> &commands) {
  if (llvm::any_of(pins, [&](const Pin &pin) {
        return pin.gives != Pin::Gives::Library && pin.release.major >= settings.to.major;
      }))
    std::erase_if(commands, std::mem_fn(&Command::hasOlderToolkit));
  for (Command &command : commands)
    command.condition.speculative |= command.hasOlderToolkit;
}

/// A script that runs one command with each of several toolkits is tied to none, and gives each its own flags.
void doubtLoopsOverToolkits(std::vector<Command> &commands) {
  std::map<std::tuple<Path, Span, Condition>, std::map<Version, std::vector<Command *>>> byToolkit;
  for (Command &command : commands)
    for (const TracedText &word : command.words)
      if (word.str().ends_with("/bin/nvcc") || word.str().starts_with("PATH="))
        if (const std::optional<NamedToolkit> toolkit = toolkitNamedIn(word.str()))
          byToolkit[{command.buildFile, command.origin, command.condition}][toolkit->release].push_back(&command);
  for (const auto &toolkits : llvm::make_second_range(byToolkit))
    for (const std::vector<Command *> &alike : llvm::make_second_range(toolkits))
      for (Command *command : alike)
        command->condition.speculative |= toolkits.size() > 1;
}

Reading readAllSystems(const Settings &settings, const Files &files, const Inventory &inventory,
                       CallerEnvironment &caller, const BuildFocus &focus = {}) {
  Reading reading;
  const BuildContext context{settings, files, inventory, reading.filesRead, &caller, focus};
  for (const BuildSystem &system : buildSystems()) {
    Reading more = system.read(context);
    // A script may run make, whose commands are marked already.
    for (Command &command : more.commands)
      command.system = command.system ? command.system : &system;
    reading.append(std::move(more));
  }
  noteUnreadableFiles(context, reading.gaps);
  return reading;
}

/// The commands that only the caller's environment brings about. Nothing else is kept of that reading, since a gap
/// may quote a value.
std::vector<Command> commandsOfEnvironment(const Settings &settings, const Files &files, const Inventory &inventory,
                                           CallerEnvironment &caller, const std::vector<Command> &without) {
  const std::array<std::string_view, 2> readByNvcc = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
  for (const std::string_view name : readByNvcc)
    caller.find(name);
  if (!caller.reveal())
    return {};
  std::unordered_set<std::string> known;
  for (const Command &command : without)
    known.insert(identityOf(command));
  std::vector<Command> commands;
  for (Command &command : readAllSystems(settings, files, inventory, caller).commands) {
    for (const std::string_view name : readByNvcc)
      if (const std::optional<std::string> flags = caller.find(name); flags && runsNvcc(command.words))
        command.words.emplace(command.words.begin(), fmt::format("{}={}", name, *flags));
    if (known.insert(identityOf(command)).second) {
      command.condition = caller.conditionOf(command);
      commands.push_back(std::move(command));
    }
  }
  return commands;
}

} // namespace

BuildFacts readBuild(const Settings &settings, const Files &files, const Inventory &inventory,
                     const BuildFocus &focus) {
  CallerEnvironment caller;
  Reading reading = readAllSystems(settings, files, inventory, caller, focus);
  if (focus.topFiles.empty())
    llvm::append_range(reading.commands, commandsOfEnvironment(settings, files, inventory, caller, reading.commands));
  BuildFacts facts{.cmake = std::move(reading.cmake),
                   .gaps = std::move(reading.gaps),
                   .filesRead = std::move(reading.filesRead),
                   .generated = std::move(reading.generated),
                   .refusals = std::move(reading.refusals),
                   .pins = std::move(reading.pins)};
  facts.variablesAsked.assign(caller.asked().begin(), caller.asked().end());
  std::ranges::sort(facts.pins, {}, [](const Pin &pin) { return std::tie(pin.span, pin); });
  facts.pins.erase(llvm::unique(facts.pins), facts.pins.end());
  setAsideOlderToolkits(settings, facts.pins, reading.commands);
  doubtLoopsOverToolkits(reading.commands);
  std::ranges::stable_partition(reading.commands, [](const Command &each) { return each.condition == Condition(); });
  addSteps(reading.commands, files, facts);
  dropCoveredDatabaseSteps(settings, facts.steps);
  llvm::sort(facts.gaps);
  // A reader may have told of an unreadable file too. The total gap sorts last.
  const auto isSame = [](const Gap &a, const Gap &b) { return a.span == b.span && a.reason == b.reason; };
  facts.gaps.erase(facts.gaps.begin(), std::unique(facts.gaps.rbegin(), facts.gaps.rend(), isSame).base());
  return facts;
}

} // namespace culift
