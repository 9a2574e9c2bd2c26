#include "report/upgrade_path.h"

#include "knowledge/releases.h"

#include <map>
#include <set>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

/// A move to an older release has no way that leads up from the one being left.
bool startsAtOrigin(const Settings &settings) { return settings.from && *settings.from <= settings.to; }

/// What broke earlier is counted here.
Version earliestStop(const Settings &settings) {
  return startsAtOrigin(settings) ? *settings.from : std::ranges::find_if(releases(), &Release::isTarget)->version;
}

} // namespace

std::optional<Version> stopOf(const Settings &settings, const Finding &finding) {
  // A warning may name the later release that will remove what the target only deprecates.
  if (!finding.since || finding.severity == Severity::Note)
    return std::nullopt;
  return std::clamp(*finding.since, earliestStop(settings), settings.to);
}

std::vector<Stop> upgradePath(const Settings &settings, std::span<const Finding> findings) {
  std::map<Version, Stop> byRelease{{settings.to, {}}};
  for (const Finding &finding : findings)
    if (const std::optional<Version> release = stopOf(settings, finding))
      ++(finding.severity == Severity::Error ? byRelease[*release].errors : byRelease[*release].warnings);

  Version start = byRelease.begin()->first;
  const auto firstThatMatters = std::ranges::lower_bound(releases(), start, {}, &Release::version);
  if (start > earliestStop(settings) && firstThatMatters != releases().begin())
    start = std::prev(firstThatMatters)->version;
  if (startsAtOrigin(settings))
    start = *settings.from;
  byRelease.try_emplace(start);
  for (const Release &release : releases())
    if (start < release.version && release.version < settings.to)
      byRelease.try_emplace(release.version);

  std::vector<Stop> stops;
  for (const auto &[release, counts] : byRelease) {
    if (stops.empty() || counts.errors || counts.warnings)
      stops.push_back({release, release, counts.errors, counts.warnings});
    stops.back().through = release;
  }
  return stops;
}

std::vector<LostGpu> lostGpus(const Settings &settings, std::span<const Finding> findings) {
  std::set<std::string> names;
  for (const Finding &finding : findings)
    if (finding.severity != Severity::Note)
      names.insert(finding.lostGpus.begin(), finding.lostGpus.end());
  std::vector<LostGpu> lost;
  for (const Architecture &architecture : architectures()) {
    const bool isWanted = architecture.suffix.empty() && llvm::is_contained(settings.gpus, architecture.number);
    const bool isRemoved = architecture.removed && *architecture.removed <= settings.to;
    if (names.contains(architecture.name()) || (isWanted && isRemoved))
      lost.push_back({architecture.name(), architecture.family, architecture.removed, isWanted});
  }
  return lost;
}

} // namespace culift
