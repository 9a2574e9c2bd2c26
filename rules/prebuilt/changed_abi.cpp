#include "knowledge/binary_interface.h"
#include "rules/prebuilt/binary_faults.h"
#include "rules/rule.h"
#include "text/name_list.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift::rules {
namespace {

enum class Side { Before, ProbablyBefore, After, Unknown };

/// Of several releases in one file, one on the other side from the target is enough.
Side sideOf(const Age &age, Version change, Version target) {
  if (!age.releases.empty())
    return (target >= change ? age.releases.front() : age.releases.back()) < change ? Side::Before : Side::After;
  if (age.latest && *age.latest < change)
    return Side::Before;
  return age.oldest >= change ? Side::After : Side::Unknown;
}

/// Toolkits only get newer: what make built before an old object is old too, and what it built after a new one is new.
Side sideAmongOutputs(const Project &project, const BinaryUse &use, Version change) {
  if (!use.madeBy || !use.link)
    return Side::Unknown;
  const std::optional<int64_t> own = project.files.modified(use.file);
  Side side = Side::Unknown;
  for (const LinkItem &item : use.link->items) {
    const auto other = project.binaries.files.find(item.file);
    if (!item.madeBy || other == project.binaries.files.end() || other->second->releases.size() != 1)
      continue;
    const bool isOld = *other->second->releases.begin() < change;
    const std::optional<int64_t> made = project.files.modified(item.file);
    if (isOld ? made >= own : made <= own)
      return isOld ? Side::Before : Side::After;
    if (isOld)
      side = Side::ProbablyBefore;
  }
  return side;
}

/// An object without device code carries no release, but its symbols or its neighbours may.
Side sideOf(const Project &project, const BinaryUse &use, const ObjectFacts &object, Version change) {
  if (const Side own = sideOf(ageOf(object), change, project.settings.to); own != Side::Unknown)
    return own;
  if (use.binary->releases.size() == 1)
    return *use.binary->releases.begin() < change ? Side::Before : Side::After;
  const Side side = sideAmongOutputs(project, use, change);
  const std::optional<Version> from = project.settings.from;
  if (side != Side::Unknown || !from)
    return side;
  if (*from < change)
    return Side::ProbablyBefore;
  return project.settings.to >= change ? Side::After : Side::Unknown;
}

std::optional<Fault> faultOf(const Project &project, const BinaryUse &use, const ObjectFacts &object,
                             const std::string &symbol, const AbiChange &change) {
  const Version target = project.settings.to;
  const bool targetIsAfter = target >= change.changedIn;
  const Side side = sideOf(project, use, object, change.changedIn);
  if (side == (targetIsAfter ? Side::After : Side::Before) || (!targetIsAfter && !change.harmsNewerCallers))
    return std::nullopt;
  const std::string what =
      fmt::format("calls '{}', which since CUDA {} {}", symbol, change.changedIn.str(), change.change);
  const std::optional<Version> since = targetIsAfter ? std::optional(change.changedIn) : std::nullopt;
  if (side == Side::Before || side == Side::After)
    return Fault{change.severity, symbol,
                 what + (change.severity == Severity::Note ? ", though such a call was seen to work"
                                                           : ", so it links and then misbehaves"),
                 since};
  if (!targetIsAfter || change.severity == Severity::Note)
    return std::nullopt;
  return Fault{side == Side::ProbablyBefore ? Severity::Warning : Severity::Note, symbol,
               what + ", and does not say which release built it: if an older one did, it links and then misbehaves",
               since};
}

std::optional<Fault> examine(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  // Symbol versions tie the calls of such a file to the runtime that it was built with.
  if (std::ranges::any_of(object.neededLibraries,
                          [](const std::string &name) { return name.starts_with("libcudart."); }))
    return std::nullopt;
  std::optional<Fault> worst;
  std::vector<std::string> others;
  for (const std::string &symbol : object.undefined)
    for (const AbiChange &change : abiChangesOf(symbol)) {
      std::optional<Fault> fault = faultOf(project, use, object, symbol, change);
      if (!fault || isDefinedNearby(project, use, symbol))
        continue;
      if (!worst || fault->severity > worst->severity) {
        worst = std::move(fault);
        others.clear();
      } else if (fault->severity == worst->severity && symbol != worst->subject) {
        others.push_back(symbol);
      }
    }
  if (!others.empty())
    worst->problem += fmt::format(" ({} changed too)", listOfNames(others));
  return worst;
}

} // namespace

Rule changedAbi() {
  return {[](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
