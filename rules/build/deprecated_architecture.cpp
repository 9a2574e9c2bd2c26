#include "knowledge/releases.h"
#include "rules/rewrite/architecture_findings.h"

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

Rule deprecatedArchitecture() {
  return {{.name = "deprecated-architecture",
           .summary = "The build asks for a GPU architecture that the target compiles for, but a later release drops.",
           .why = "The build works, with a warning from nvcc. The next major release stops it.\n\n"
                  "The fix is that of `removed-architecture`. It is unsafe, since the program then no longer runs on "
                  "those GPUs, and it is declined if `--gpus` names one of them.",
           .language = "cmake",
           .before = "set(CMAKE_CUDA_ARCHITECTURES 61-real 80)\n",
           .after = "set(CMAKE_CUDA_ARCHITECTURES 80)\n"},
          check};
}

} // namespace culift::rules
