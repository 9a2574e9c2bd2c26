#pragma once

#include "model/build_facts.h"
#include "model/files.h"

#include <map>
#include <vector>

namespace culift {

/// Tells which of the files that a build makes it would leave as they are. Make compares only times, so an upgrade
/// of the toolkit remakes nothing.
class BuildOutputs {
public:
  BuildOutputs(const BuildFacts &build, const Files &files);

  bool isOutput(Path file) const { return producers_.contains(file); }
  /// The outputs that exist and that make holds to be up to date.
  std::vector<Path> kept() const;
  /// Whether `file` is made afresh before `user` reads it.
  bool isRemadeFor(Path file, const Step &user) const;

private:
  bool isUpToDate(Path file, const Step &producer) const;
  bool isRemadeByMake(Path file) const;

  const Files &files_;
  std::map<Path, std::vector<const Step *>> producers_;
  mutable std::map<Path, bool> remade_;
};

} // namespace culift
