#pragma once

#include "model/finding.h"

#include <map>
#include <memory>
#include <optional>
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

enum class BinaryKind { Object, Archive, SharedLibrary, Executable, Cubin, Fatbin, Ptx, LinkerScript, Other };

/// A file that is not an archive, or one member of an archive.
struct ObjectFacts {
  std::string member;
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
  /// The entries that point into a toolkit of a known release, compilers first.
  std::vector<Entry> toolkitEntries;
};

struct BinaryFacts {
  /// Paths that are links to one file share their facts.
  std::map<Path, std::shared_ptr<const BinaryFile>> files;
  /// The parts found at each nvcc, include folder, library folder and runtime library that the build names.
  std::map<Path, std::vector<ToolkitPart>> toolkits;
  std::vector<CMakeCache> cmakeCaches;
  std::vector<Gap> gaps;
};

} // namespace culift
