#include "rules/api/api_uses.h"
#include "rules/api/fixes/headers.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  std::vector<Finding> findings;
  for (const HeaderUse &use :
       headerUses(project, [&](const Api &api) { return api.isRemovedIn(target) || api.mayBeRemovedIn(target); }))
    findings.push_back(withHeaderFix(project, use, removalFinding(use.api, use.successor, target)));
  return findings;
}

} // namespace

Rule removedHeader() { return {check}; }

} // namespace culift::rules
