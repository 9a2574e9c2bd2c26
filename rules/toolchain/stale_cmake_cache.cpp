#include "model/binary_facts.h"
#include "rules/rule.h"
#include "text/shell_quoting.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift::rules {
namespace {

bool isCurrent(const CMakeCache &cache, Version target) {
  return std::ranges::all_of(cache.toolkitEntries, [&](const auto &entry) { return entry.release == target; });
}

/// People keep one build folder for each toolkit.
bool hasCurrentSibling(const Project &project, const CMakeCache &cache) {
  return std::ranges::any_of(project.binaries.cmakeCaches, [&](const CMakeCache &other) {
    return other.isInUse && other.sourceFolder == cache.sourceFolder && isCurrent(other, project.settings.to);
  });
}

Finding report(const Project &project, const CMakeCache &cache) {
  const Version target = project.settings.to;
  std::vector<CMakeCache::Entry> stale = cache.toolkitEntries;
  std::erase_if(stale, [&](const CMakeCache::Entry &entry) { return entry.release == target; });
  const CMakeCache::Entry &first = stale.front();
  const bool isInUse = cache.isInUse && !hasCurrentSibling(project, cache);
  const std::string folder = shellQuotedPath(cache.file.parent().shown());

  Finding finding{.severity = isInUse ? Severity::Error : Severity::Note, .span = first.span, .subject = first.name};
  finding.message = fmt::format("this build folder remembers CUDA {} in {}", first.release.str(), first.name);
  finding.curedByCleanBuild = true;
  if (!isInUse) {
    finding.message += "; the build does not seem to use what it remembers";
    return finding;
  }
  finding.message +=
      fmt::format(", and CMake will not look for {} by itself; configure it afresh: cmake --fresh -S {} -B {}",
                  target.str(), shellQuotedPath(cache.sourceFolder.shown()), folder);
  finding.manual =
      "--fresh forgets the folder's -D options too, so give them again; before CMake 3.24, use a new folder";
  for (const CMakeCache::Entry &entry : std::span(stale).subspan(1))
    finding.related.push_back({entry.span, fmt::format("{} is that of CUDA {}", entry.name, entry.release.str())});
  return finding;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const CMakeCache &cache : project.binaries.cmakeCaches)
    if (!isCurrent(cache, project.settings.to))
      findings.push_back(report(project, cache));
  return findings;
}

} // namespace

Rule staleCmakeCache() { return {check}; }

} // namespace culift::rules
