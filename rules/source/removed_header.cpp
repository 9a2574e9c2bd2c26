#include "rules/analysis/api_uses.h"
#include "rules/rewrite/header_fixes.h"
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

Rule removedHeader() {
  return {{.name = "removed-header",
           .summary = "The code includes a header that the target no longer ships.",
           .why = "The compiler stops at the include, and so hides every other problem in the file. A header of "
                  "that name in the project is the project's own, and is not reported.\n\n"
                  "The fix names the successor, or deletes the line if the file has that already. NVTX 3 is in every "
                  "toolkit since 10.0 and needs no library. The `cutil` headers belonged to the SDK samples and have "
                  "no drop-in successor, so the finding shows what to define.",
           .language = "cuda",
           .before = "#include <cuda_runtime.h>\n#include <nvToolsExt.h>\n#include <texture_fetch_functions.h>\n",
           .after = "#include <cuda_runtime.h>\n#include <nvtx3/nvToolsExt.h>\n"},
          check};
}

} // namespace culift::rules
