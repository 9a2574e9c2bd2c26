#include "knowledge/releases.h"
#include "rules/architectures/findings.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  return findArchitectures(
      project, Standing::Removed, [&](Finding &finding, const ArchitectureName &name, const std::string &names) {
        const Architecture &architecture = *findArchitecture(name.number, name.suffix);
        finding.since = architecture.removed;
        finding.message = fmt::format(
            "CUDA {} removed {} ({}); {}", architecture.removed->str(), names, architecture.family,
            architecture.renamed ? fmt::format("that GPU is now sm_{}{}", architecture.renamed, name.suffix)
                                 : fmt::format("build for sm_{} or newer", architecturesBuiltBy(target).front()));
      });
}

} // namespace

Rule removedArchitecture() { return {check}; }

} // namespace culift::rules
