#pragma once

#include "builds/caller_environment.h"
#include "model/build_facts.h"
#include "model/files.h"
#include "model/settings.h"

namespace culift {

class BuildEditor;
class BuildSyntax;

/// The part of a build that a second reading is after.
struct BuildFocus {
  std::set<Path> topFiles;         ///< If there are any, readers that take long pass over the other top files.
  const Condition *only = nullptr; ///< If set, no switch is tried that it lacks.

  bool leavesOut(Path top) const { return !topFiles.empty() && !topFiles.contains(top); }
};

/// What a reader of one build system is given.
struct BuildContext {
  const Settings &settings;
  const Files &files;
  const Inventory &inventory;
  /// By the readers before this one, for each top file.
  const std::map<Path, std::set<Path>> &filesRead;
  CallerEnvironment *caller = nullptr; ///< Null stands for an empty one.
  BuildFocus focus;
};

inline const std::map<Path, std::set<Path>> kNothingRead;

/// What it gives back: `Reading readCMake(const BuildContext &)`. Commands of the default configuration come first.
/// Parsing them into steps, and dropping those that a switch leaves unchanged, is done once for all readers.
struct Reading {
  std::vector<Command> commands;
  std::vector<std::shared_ptr<const CMakeFacts>> cmake;
  std::vector<Gap> gaps;
  std::map<Path, std::set<Path>> filesRead;

  Generated generated;
  std::vector<BuildRefusal> refusals;
  std::vector<Pin> pins;

  void append(Reading more);
};

/// Equal for commands that run the same words, written at the same places. Their conditions do not count.
std::string identityOf(const Command &command);

} // namespace culift
