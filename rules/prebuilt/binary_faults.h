#pragma once

#include "rules/prebuilt/binary_uses.h"

#include <functional>
#include <optional>

namespace culift {

/// What is wrong with one object.
struct Fault {
  Severity severity = Severity::Error;
  std::string subject;
  /// Follows the object's name: "needs 'cudaLaunch', which CUDA 10.1 removed".
  std::string problem;
  std::optional<Version> since;
  /// Set if it strikes even in an archive member that nothing uses.
  bool strikesUnusedMembers = false;
  /// Set if rebuilding is not enough: what to do first.
  std::string firstStep;
};

using Examination = std::optional<Fault> (*)(const Project &, const BinaryUse &, const ObjectFacts &);

/// Examines every object in every use, and words the findings: what built the file, and how to rebuild it. What the
/// build does not use is lowered to a note, and files that one command cures share a finding.
std::vector<Finding> findFaults(const Project &project, Examination examine);

} // namespace culift
