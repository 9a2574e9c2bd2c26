#pragma once

#include "builds/reading.h"

#include <span>

namespace culift {

/// All that the rest of culift knows of one build system.
struct BuildSystem {
  std::string_view name;
  /// The names that its tool looks for in a folder.
  std::vector<std::string_view> topFiles;
  /// Shell patterns for the names of its other files, in lower case.
  std::vector<std::string_view> parts;
  /// The same for files that it may look into, but that need not belong to a build.
  std::vector<std::string_view> consulted;
  Reading (*read)(const BuildContext &) = nullptr;
  /// Null where a tool writes the files, so that an edit would not last.
  const BuildSyntax &(*syntax)(Path) = nullptr;
  const BuildEditor &(*editor)() = nullptr;

  bool isGenerated() const { return !syntax; }
};

/// In the order in which they are read.
std::span<const BuildSystem> buildSystems();
const BuildSystem &buildSystem(std::string_view name);

/// The one whose row names the file, or null.
const BuildSystem *systemOf(Path file);
/// By its name: a file that a build tool looks for in a folder, such as CMakeLists.txt.
bool isTopBuildFile(Path file);
/// By its name: part of a build, or a script that may be.
bool isBuildFile(Path file);
/// Whether a build can be started in `folder`.
bool startsBuild(Path folder);

} // namespace culift
