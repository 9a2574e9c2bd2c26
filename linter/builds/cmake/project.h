#pragma once

#include "builds/cmake/language/values.h"
#include "model/cmake_facts.h"

#include <deque>
#include <set>

namespace culift::cmake {

/// Tells the branches of unknown conditions apart; 0 outside all of them.
using Branch = unsigned;

struct Properties {
  std::map<std::string, TracedText, std::less<>> values;
  /// Where their owner was declared. A change made in another branch may or may not happen.
  Branch branch = 0;

  bool has(std::string_view name) const { return values.contains(name); }
  const TracedText &operator[](std::string_view name) const {
    static const TracedText none;
    const auto found = values.find(name);
    return found == values.end() ? none : found->second;
  }
};

struct Directory {
  Path source;
  Path binary;
  Directory *parent = nullptr;
  Properties properties;
  std::map<Path, Properties> sourceProperties;
  /// Those that commands are made from, as they stand at the end of the folder's file.
  Properties variables;
};

/// A command of add_custom_command or of FindCUDA. Its words may hold generator expressions and lists.
struct CustomCommand {
  Words words;
  Path workingDirectory;
  Span origin;
  const Directory *directory = nullptr;
  std::string target; ///< The FindCUDA target that it belongs to.
};

struct Target {
  enum class Kind { Executable, Static, Shared, Module, Object, Interface, Utility };

  std::string name;
  Kind kind = Kind::Executable;
  bool isImported = false;
  bool usesFindCuda = false;
  /// Handed to a command that is not in the project, which may have given it anything.
  bool hasUnknownFlags = false;
  Span declaration;
  Span nameArgument;
  const Directory *directory = nullptr;
  Properties properties;
};

/// What configuring a project leaves for the generator.
struct Project {
  Path topFile;
  std::deque<Directory> directories;
  std::deque<Target> targets;
  std::map<std::string, Target *, std::less<>> targetsByName; ///< Aliases too.
  std::vector<CustomCommand> customCommands;
  Properties globalProperties;
  std::set<std::string, std::less<>> languages;
  /// The variables with which enable_language(CUDA) tries the compiler, and the place of that call.
  Properties compilerCheck;
  Span compilerCheckOrigin;
  /// The library that each variable was meant to hold, where the target toolkit no longer has it.
  std::map<std::string, TracedText> missingLibraries;
  CMakeFacts facts;

  Target *findTarget(std::string_view name) const {
    const auto found = targetsByName.find(name);
    return found == targetsByName.end() ? nullptr : found->second;
  }
};

} // namespace culift::cmake
