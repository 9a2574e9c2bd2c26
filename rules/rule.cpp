#include "rules/rule.h"

#include "knowledge/embedded.h"

#include "code/tidy_edits.h"
#include <algorithm>
#include <tuple>

namespace culift {

Rule withPage(Rule rule, std::string_view page) {
  llvm::StringRef rest = embeddedFile(page);
  const auto takeUntil = [&](llvm::StringRef mark) {
    const auto [taken, after] = rest.split(mark);
    rest = after;
    return taken;
  };
  RuleInfo &info = rule.info;
  info.path = page;
  takeUntil("# ");
  info.name = takeUntil("\n\n");
  info.summary = takeUntil("\n\n");
  info.why = takeUntil("\n\n## Before\n\n```");
  info.language = takeUntil("\n");
  info.before = takeUntil("\n```\n\n## After\n\n```");
  takeUntil("\n");
  info.after = takeUntil("\n```");
  return rule;
}

const Rule *findRule(std::string_view name) {
  const auto found = std::ranges::find(allRules(), name, [](const Rule &rule) { return rule.info.name; });
  return found == allRules().end() ? nullptr : &*found;
}

std::vector<Finding> runRule(const Rule &rule, const Project &project) {
  if (!rule.check)
    return {};
  std::vector<Finding> findings = rule.check(project);
  const auto identity = [](const Finding &finding) { return std::tie(finding.span, finding.subject); };
  const auto rank = [](const Finding &finding) {
    return std::tuple(-static_cast<int>(finding.severity), finding.when.rank());
  };
  std::ranges::stable_sort(findings, [&](const Finding &a, const Finding &b) {
    return identity(a) != identity(b) ? identity(a) < identity(b) : rank(a) < rank(b);
  });
  const auto repeats = std::ranges::unique(findings, {}, identity);
  findings.erase(repeats.begin(), repeats.end());
  for (Finding &finding : findings) {
    finding.rule = rule.info.name;
    if (finding.fix)
      removeDebris(project.files, *finding.fix);
  }
  return findings;
}

} // namespace culift
