#pragma once

#include "model/build_facts.h"
#include "model/source_facts.h"

#include <map>
#include <string>
#include <vector>

namespace culift {

/// A branch of a file's FileIndex, or -1 for what stands outside any conditional.
struct CodePlace {
  Path file;
  int branch = -1;

  auto operator<=>(const CodePlace &) const = default;
};

/// A file with questions in branches that no unit has read yet.
struct AskingFile {
  Path file;
  std::vector<int> branches;
  std::vector<std::string> ways; ///< The names of the headers that may lead a unit to it.
};

/// NAME or NAME=VALUE for each macro that would bring some skipped code to life.
struct HidingMacros {
  std::vector<std::string> macros;
  std::vector<Path> goals; ///< If there are any, the code is of interest only as a way to these files.
};

/// All that decides the facts of one file, beside the text of it and its includes.
struct ParseJob {
  Path file;
  Language language = Language::Cxx;
  std::string standard;
  std::vector<std::string> defines;
  std::vector<Path> includeFolders;
  std::vector<Path> forcedIncludes;
  std::vector<int> architectures;
  int formerArchitecture = 0; ///< See Unit::formerArchitecture.
  Version target;
  bool rdc = false;
  bool keepsDeadCode = false; ///< -G: calls that an optimised build would drop must still link.
  bool isLoneHeader = false;  ///< Nothing includes it, so what would come before it is unknown.

  bool mayLink = true; ///< If not, no fault can come of what it declares and does not define.
  /// Macros that the build sets under some switch. Their code is read by other jobs.
  std::vector<std::string> switchedMacros;
  /// Macros that the real compile is likely to have and this job lacks, so that what hangs on them is in doubt.
  std::vector<std::string> unknownMacros;
  /// The file names of the includes that lead to CUDA code, so that a skipped #include can be judged by its name.
  std::vector<std::string> cudaHeaderNames;
  /// The target's headers that the unit asks for with __has_include.
  std::vector<std::string> probedHeaders;
  std::vector<Path> focus; ///< If there are any, only the names that these files spell or expand are looked at.
  /// Headers whose skipped branches another job explores under the same macros.
  std::vector<Path> exploredHeaders;
  /// If given, a skipped branch is explored only if it holds one of these questions or leads to one.
  std::optional<std::vector<AskingFile>> askingFiles;
  /// If there are any, no other file has a question or device code for other units.
  std::vector<Path> tellingFiles;
};

/// The name in NAME, NAME=VALUE or NAME(x)=VALUE.
inline std::string_view macroOf(std::string_view define) { return define.substr(0, define.find_first_of("=(")); }

struct ParseResult {
  /// The unit as configured, then one for each set of unset macros that hides something; its condition.
  std::vector<Unit> units;
  std::vector<Gap> gaps;
  /// Only with `askingFiles`: what the unit reads as configured, and what else of those files unset macros led to.
  std::vector<CodePlace> read, explored;
};

} // namespace culift
