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

/// Nothing for a symbol that every release of the runtime exports, or none.
std::optional<Lifetime> lifetimeOfRuntimeSymbol(std::string_view symbol);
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

/// The release of nvcc that writes PTX or LTO IR of that version.
std::optional<Version> releaseThatWrites(const DeviceImage &image);
std::optional<Version> releaseThatWritesPtx(Version isa);

/// What can be said of the toolkit that an object was compiled with.
struct Age {
  std::optional<Version> after;  ///< It is newer than this release,
  std::optional<Version> latest; ///< and no newer than this one.
  std::vector<Version> releases; ///< Exact, from device code.

  /// "nvcc 11.8", "CUDA 12.9 or older", or nothing.
  std::string str() const;
};

/// From its device code, else from the runtime symbols that it needs.
Age ageOf(const ObjectFacts &object);

} // namespace culift
