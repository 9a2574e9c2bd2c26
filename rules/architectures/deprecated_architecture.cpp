#include "knowledge/releases.h"
#include "rules/architectures/findings.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  return findArchitectures(
      project, Standing::Deprecated, [](Finding &finding, const ArchitectureName &name, const std::string &names) {
        const Architecture &architecture = *findArchitecture(name.number, name.suffix);
        finding.severity = Severity::Warning;
        finding.since = architecture.deprecated;
        finding.message =
            fmt::format("CUDA {} deprecated {} ({}){}; drop it once those GPUs are retired",
                        architecture.deprecated->str(), names, architecture.family,
                        architecture.removed ? fmt::format(", and {} removes it", architecture.removed->str()) : "");
      });
}

} // namespace

Rule deprecatedArchitecture() { return {check}; }

} // namespace culift::rules
