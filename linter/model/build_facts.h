#pragma once

#include "model/finding.h"
#include "model/traced_text.h"

#include "model/pin.h"
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace culift {

struct BuildSystem;
struct CMakeFacts;
struct CMakeTarget;

/// The Make rule whose recipe holds a command.
struct MakeRule {
  Span line; ///< "targets: prerequisites", as written.
  Span recipe;
  TracedText target;
  /// As found through VPATH, without the order-only ones.
  std::vector<TracedText> prerequisites;
  /// The recipe runs however new the target is: it, or something that it depends on, is phony or missing.
  bool forced = false;
};

/// A command that the build would run. Readers of systems that have no command lines make up the equivalent one,
/// keeping the origin of every value that the user wrote.
struct Command {
  const BuildSystem *system = nullptr;
  Path buildFile; ///< The top file of the build that this belongs to.
  Path directory;
  Condition condition;
  Span origin; ///< The recipe line, the script's command, or the call that declares the target.
  /// The program and its arguments, after the shell has split and unquoted them.
  std::vector<TracedText> words;
  std::optional<MakeRule> makeRule;
  std::shared_ptr<const CMakeTarget> cmakeTarget;
  bool makesExtension = false;  ///< setuptools links a Python module with it.
  bool hasOlderToolkit = false; ///< Its image or job has a CUDA of an earlier major release than the target.
};

enum class Driver { Nvcc, HostC, HostCxx, Archiver, Linker };
enum class Action { Compile, DeviceLink, Archive, SharedLibrary, Executable, Other };
enum class Language { C, Cxx, Cuda };

/// An option in its long spelling without dashes ("gpu-architecture" for -arch), and the words it takes up.
struct Option {
  std::string name;
  TracedText value;
  size_t firstWord = 0;
  size_t wordCount = 1;
};

/// One architecture name in an option: "compute_52", "sm_90a", "lto_90".
struct ArchitectureName {
  enum class Kind { Real, Virtual, Lto };
  Kind kind = Kind::Real;
  int number = 0;
  std::string suffix;
  TracedText text;
  TracedText digits; ///< Their origin is where the value was written.
};

/// One -gencode, or the -arch in force with its -code. Overridden options are left out.
struct CodeRequest {
  std::optional<ArchitectureName> arch; ///< Missing if unknown or a keyword.
  std::vector<ArchitectureName> code;   ///< Empty for a lone -arch, which implies PTX too.
  std::string keyword;                  ///< "native", "all" or "all-major".
  std::vector<Option> options;
};

struct Input {
  enum class Kind { Source, Object, Archive, SharedLibrary, LibraryName };
  Kind kind = Kind::Object;
  TracedText text; ///< For -lfoo, "foo".
  Path file;       ///< Empty for a library name, or if unknown.
  Language language = Language::Cxx;
  size_t word = 0;
};

struct SearchFolder {
  TracedText text;
  Path folder; ///< Empty if unknown.
};

/// A compiler, linker or archiver command, parsed. One that links also compiles the sources among its inputs.
struct Step {
  Command command;
  Driver driver = Driver::Nvcc;
  Action action = Action::Other;
  size_t programWord = 0; ///< Past launchers such as ccache.
  std::vector<Option> options;
  std::vector<Input> inputs;
  Path output; ///< For a compile of several sources, empty: each gives its stem and ".o" in the directory.
  std::vector<CodeRequest> codeRequests;
  std::vector<SearchFolder> includeFolders;
  std::vector<SearchFolder> libraryFolders;
  std::vector<Path> forcedIncludes;
  std::vector<TracedText> defines;    ///< NAME or NAME=VALUE, less those undone by -U.
  std::optional<TracedText> standard; ///< "c++14".
  bool rdc = false;
  /// Some word is unknown, so the absence of a flag or an input proves nothing. The value of a macro, the name of a
  /// folder and, in a compile, that of a library do not count.
  bool hasUnknownWords = false;

  /// The last option of that name, which is the one in force.
  const Option *option(std::string_view name) const {
    const Option *last = nullptr;
    for (const Option &each : options)
      if (each.name == name)
        last = &each;
    return last;
  }
};

/// A source or header that configuring writes, such as config.h from config.h.in.
struct GeneratedFile {
  Path source; ///< Its template, line for line. Empty if it has none.
  std::string text;
  bool isInString = false; ///< It is never written: a program compiles it as it runs.
  bool mayBeIdle =
      false; ///< Such a string that is a template, an example or a test, and may never be compiled as it is.
};

/// What configuring would write.
struct Generated {
  std::map<Path, GeneratedFile> files;
  /// Macros that those files define only under a switch.
  std::map<std::string, Condition> macros;
};

/// Where a makefile stops the build because of what it found on the machine, such as the toolkit's version.
struct BuildRefusal {
  Span span;
  Condition condition;
  Path buildFile;
};

struct BuildFacts {
  /// The default configuration first. A step that a switch does not change appears once, without a condition.
  std::vector<Step> steps;
  /// One for each CMake project.
  std::vector<std::shared_ptr<const CMakeFacts>> cmake;
  std::vector<Gap> gaps;
  /// For each `Command::buildFile`, every build file that was read for it.
  std::map<Path, std::set<Path>> filesRead;
  Generated generated;
  std::vector<BuildRefusal> refusals;
  std::vector<Pin> pins;                   ///< Sorted.
  std::vector<std::string> variablesAsked; ///< Of the caller's environment.
};

} // namespace culift
