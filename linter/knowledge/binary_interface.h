#pragma once

#include "model/binary_facts.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What each release offers to code that is already compiled.
namespace culift {

/// When a symbol or a library existed. Not every release was measured, so between two that were, nothing is claimed.
struct Lifetime {
  std::optional<Version> absentIn; ///< The last release known to come before it.
  std::optional<Version> lastSeen;
  std::optional<Version> goneIn;

  bool isGoneBy(Version release) const { return goneIn && *goneIn <= release; }
  bool isNotYetIn(Version release) const { return absentIn && release <= *absentIn; }
  bool isMissingFrom(Version release) const { return isGoneBy(release) || isNotYetIn(release); }
};

/// By its spelling: of the runtime, the driver or one of NVIDIA's libraries.
bool isToolkitSymbol(std::string_view symbol);

/// Nothing for a symbol that every release of the runtime exports, or none.
std::optional<Lifetime> lifetimeOfRuntimeSymbol(std::string_view symbol);
/// The same for the runtime and for cuSPARSE, NPP and the toolkit's other libraries.
std::optional<Lifetime> lifetimeOfSymbol(std::string_view symbol);
/// Nothing for a library that is not the toolkit's.
std::optional<Lifetime> lifetimeOfSoname(std::string_view soname);

/// A function that links as before and then misbehaves.
struct AbiChange {
  Version changedIn;
  bool harmsNewerCallers = false;
  Severity severity = Severity::Error;
  std::string_view change; ///< "takes other parameters".
};

/// Oldest first. The _ptsz twin of a function shares its changes.
std::vector<AbiChange> abiChangesOf(std::string_view symbol);

/// Whether the device linker of `linker` refuses that image of an older release, and with what words.
struct LinkRefusal {
  Version since;
  std::string_view message;
};
std::optional<LinkRefusal> refusalOfOlderCode(const DeviceImage &image, Version builtBy, Version linker);

/// Whether a device symbol is the wait for child kernels, or the twin of it that CUB and Thrust called.
bool isDeviceWait(std::string_view symbol);

/// Whether a part of another release breaks builds with that nvcc. A newer ptxas or linker reads what nvcc writes,
/// and a slightly older runtime usually links.
bool breaksToolkit(const ToolkitPart &part, Version nvcc);
/// "ptxas of 12.9 and headers of 12.8".
std::string listOfParts(const std::vector<ToolkitPart> &parts);

/// The release of nvcc that writes PTX or LTO IR of that version.
std::optional<Version> releaseThatWrites(const DeviceImage &image);
std::optional<Version> releaseThatWritesPtx(Version isa);

/// What can be said of the toolkit that an object was compiled with.
struct Age {
  /// The bounds that its symbols set.
  std::optional<Version> oldest;
  std::optional<Version> latest;
  std::vector<Version> releases; ///< Exact, from device code.

  /// "nvcc 11.8", "CUDA 12.9 or older", or nothing.
  std::string str() const;
};

/// From its device code, else from the runtime symbols that it needs.
Age ageOf(const ObjectFacts &object);

} // namespace culift
