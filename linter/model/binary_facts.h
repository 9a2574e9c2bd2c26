#pragma once

#include "model/finding.h"
#include "model/traced_text.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace culift {

/// One entry of a fatbin: a unit's code for one architecture.
struct DeviceImage {
  enum class Kind { Machine, Ptx, Lto };

  Kind kind = Kind::Machine;
  int architecture = 0;
  std::string suffix;  ///< "a" or "f".
  Version codeVersion; ///< The PTX ISA or LTO IR version.

  std::string name() const; ///< "sm_90a", "compute_70" or "lto_90".
  /// Whether a GPU of that architecture can run it, compiled or linked first if need be.
  bool runsOn(int gpu) const;

  auto operator<=>(const DeviceImage &) const = default;
};

/// The device code of one translation unit, or of one device link.
struct DeviceCode {
  bool relocatable = false;
  std::optional<Version> release; ///< Of the nvcc that built it.
  std::vector<DeviceImage> images;
  /// Symbols come from one image. Most units of a large library are left packed, and then the lists are empty.
  bool symbolsRead = false;
  std::vector<std::string> kernels;
  std::vector<std::string> defined; ///< Functions and variables.
  std::vector<std::string> undefined;
};

enum class BinaryKind { Object, Archive, SharedLibrary, Executable, Cubin, Fatbin, Ptx, LtoIr, LinkerScript, Other };

/// A file that is not an archive, or one member of an archive.
struct ObjectFacts {
  std::string member;
  std::string source; ///< The name of the file that an object was compiled from, if it says.
  BinaryKind kind = BinaryKind::Other;
  std::vector<DeviceCode> code;
  /// Global host symbols, sorted. Weak references are left out, since they need no definition.
  std::vector<std::string> defined;
  std::vector<std::string> undefined;
  std::string soname;
  std::vector<std::string> neededLibraries;
  std::vector<std::string> runPaths;

  /// Sorted and without repeats. `ld -r` and shared libraries can hold several releases.
  std::vector<Version> releases() const;
  std::vector<DeviceImage> images() const;
  bool hasRelocatableCode() const;
};

struct BinaryFile {
  BinaryKind kind = BinaryKind::Other;
  std::vector<ObjectFacts> objects;
  /// Over all objects, so that a question about an archive needs no walk of its members.
  std::set<Version> releases;
  std::set<std::string> definedToolkitSymbols;
  std::vector<std::string> scriptInputs; ///< What a linker script names: paths and -l options.
  /// Why some or all of it was not read. What came before the damage is kept.
  std::string problem;
};

/// A program, header or library of a toolkit, dated by its own contents.
struct ToolkitPart {
  std::string name; ///< "ptxas", "headers", "libcudart".
  Path file;
  Version release;
};

/// A place where a command names a toolkit that is on the disk.
struct ToolkitUse {
  enum class Role { Compiler, Headers, Libraries };

  Role role = Role::Compiler;
  size_t step = 0; ///< In BuildFacts::steps.
  TracedText text;
  Path path;
  Span origin; ///< Where the toolkit's folder was written.
  /// False if the path comes from the environment or is a link like /usr/local/cuda, which an upgrade moves.
  bool isPinned = false;
  std::vector<ToolkitPart> parts; ///< Never empty. For a compiler, as partsOfToolkit() gives them.
};

/// What a CMake build folder remembers.
struct CMakeCache {
  struct Entry {
    std::string name;
    std::string value;
    Span span;
    Version release;
  };

  Path file;
  Path sourceFolder;
  /// False if the folder was copied from elsewhere, or if the project's scripts or -p choose another or a fresh one.
  bool isInUse = true;
  /// The entries that point into a toolkit of a known release, compilers first.
  std::vector<Entry> toolkitEntries;
};

struct BinaryFacts {
  /// What the build would link or keep as it is, and what else lies in the project. A file that the build is about
  /// to remake is left out. Paths that are links to one file share their facts.
  std::map<Path, std::shared_ptr<const BinaryFile>> files;
  /// For a linker script among them, the files that it stands for.
  std::map<Path, std::vector<Path>> scriptTargets;
  std::vector<ToolkitUse> toolkitUses;
  std::vector<CMakeCache> cmakeCaches;
  std::vector<Gap> gaps;
};

} // namespace culift
