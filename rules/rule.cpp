#include "rules/rule.h"

#include <algorithm>
#include <tuple>

namespace culift {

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
    return std::tuple(-static_cast<int>(finding.severity), finding.when.size());
  };
  std::ranges::stable_sort(findings, [&](const Finding &a, const Finding &b) {
    return identity(a) != identity(b) ? identity(a) < identity(b) : rank(a) < rank(b);
  });
  const auto repeats = std::ranges::unique(findings, {}, identity);
  findings.erase(repeats.begin(), repeats.end());
  for (Finding &finding : findings)
    finding.rule = rule.info.name;
  return findings;
}

} // namespace culift
