#include "program/unit_headers.h"
#include "rules/api/api_uses.h"
#include "rules/api/fixes/headers.h"
#include "rules/api/fixes/support_headers.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  std::vector<Finding> findings;
  std::set<Path> users;
  for (const HeaderUse &use :
       headerUses(project, [&](const Api &api) { return api.isRemovedIn(target) || api.mayBeRemovedIn(target); })) {
    findings.push_back(withHeaderFix(project, use, removalFinding(use.api, use.successor, target)));
    if (use.successor.fix == Successor::Fix::Support)
      for (const Path file : filesOf(use.unit))
        users.insert(file);
  }
  supplySupportHeaders(project, findings, users);
  return findings;
}

} // namespace

Rule removedHeader() { return {check}; }

} // namespace culift::rules
