#include "knowledge/releases.h"
#include "rules/architectures/findings.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  const std::string target = project.settings.to.str();
  return findArchitectures(
      project, Standing::TooNew, [&](Finding &finding, const ArchitectureName &name, const std::string &names) {
        if (const Architecture *architecture = findArchitecture(name.number, name.suffix))
          finding.message =
              fmt::format("CUDA {} cannot build {} ({}), which came with {}; use that release, or let the "
                          "driver compile older PTX",
                          target, names, architecture->family, architecture->first.str());
        else
          finding.message = fmt::format("CUDA {} knows no {}; name an architecture that it builds", target, names);
      });
}

} // namespace

Rule tooNewArchitecture() { return {check}; }

} // namespace culift::rules
