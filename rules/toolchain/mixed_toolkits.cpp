#include "knowledge/binary_interface.h"
#include "knowledge/toolkit_paths.h"
#include "model/build_facts.h"
#include "rules/rule.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace culift::rules {
namespace {

using Role = ToolkitUse::Role;

std::string describe(const ToolkitUse &use) {
  const std::string_view what = use.role == Role::Compiler  ? "is the nvcc"
                                : use.role == Role::Headers ? "holds the headers"
                                                            : "holds the runtime";
  return fmt::format("'{}' {} of CUDA {}", use.text.str(), what, use.parts.front().release.str());
}

/// Headers and libraries a little older than nvcc usually work. nvlink refuses a newer libcudadevrt.
Severity severityOf(const ToolkitUse &use, Version target) {
  const Version found = use.parts.front().release;
  const bool isSlightlyOlder = found.major == target.major && found < target && use.role != Role::Compiler;
  return use.isPinned && !isSlightlyOlder ? Severity::Error : Severity::Warning;
}

Finding otherRelease(const ToolkitUse &use, Version target) {
  const std::string_view effect = use.role == Role::Compiler ? "so the build goes on using that release"
                                  : use.role == Role::Headers
                                      ? "which are found before nvcc's own and do not match its runtime"
                                      : "which is linked in place of nvcc's own and lacks or changes functions";
  return {.severity = severityOf(use, target),
          .span = use.origin,
          .subject = use.parts.front().release.str(),
          .message = fmt::format("{}, not {}, {}; point it at the {} toolkit, or derive it from the path of nvcc",
                                 describe(use), target.str(), effect, target.str())};
}

std::optional<Finding> halfUpgraded(const ToolkitUse &use) {
  const Version own = use.parts.front().release;
  std::vector<ToolkitPart> odd = use.parts;
  std::erase_if(odd, [&](const ToolkitPart &part) { return part.release == own; });
  if (odd.empty())
    return std::nullopt;
  const bool breaks = std::ranges::any_of(odd, [&](const ToolkitPart &part) { return breaksToolkit(part, own); });
  return Finding{.severity = breaks ? Severity::Error : Severity::Warning,
                 .span = use.origin,
                 .subject = odd.front().name,
                 .message = fmt::format("the toolkit of '{}' is only partly CUDA {}: it has the {}; install {} again "
                                        "into an empty folder, or use another copy",
                                        use.text.str(), own.str(), listOfParts(odd), own.str())};
}

/// old-toolkit-path reports these from their text, and can fix them.
bool isEvidentFromText(const ToolkitUse &use, const Settings &settings) {
  const std::optional<NamedToolkit> named = toolkitNamedIn(use.text.str());
  return named && named->isOlderThan(settings.to) && use.text.substr(named->start, named->length).origin() &&
         !use.path.isWithin(settings.root);
}

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  // One variable usually gives the compiler, the headers and the libraries.
  std::map<std::pair<Span, std::string>, Finding> findings;
  for (const ToolkitUse &use : project.binaries.toolkitUses) {
    const Step &step = project.build.steps[use.step];
    std::optional<Finding> finding =
        use.parts.front().release == target ? halfUpgraded(use) : otherRelease(use, target);
    if (!finding || isEvidentFromText(use, project.settings))
      continue;
    finding->under(step.command.condition);
    const auto [entry, isNew] = findings.try_emplace({finding->span, finding->subject}, *finding);
    if (finding->severity > entry->second.severity)
      entry->second = *finding;
    if (entry->second.related.empty() && !step.command.origin.contains(use.origin))
      entry->second.related.push_back({step.command.origin, "used here"});
  }
  std::vector<Finding> all;
  all.reserve(findings.size());
  for (auto &[key, finding] : findings)
    all.push_back(std::move(finding));
  return all;
}

} // namespace

Rule mixedToolkits() { return {check}; }

} // namespace culift::rules
