#include "knowledge/releases.h"
#include "rules/rewrite/architecture_findings.h"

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

Rule tooNewArchitecture() {
  return {{.name = "too-new-architecture",
           .summary = "The build asks for a GPU architecture that the target does not know yet.",
           .why = "nvcc stops with `Unsupported gpu architecture`.\n\n"
                  "The fix drops the architecture. If it held the last code or the last PTX, the newest architecture "
                  "that the target builds takes its place, so that the driver can compile that PTX for the newer GPU. "
                  "Code for one GPU only, such as `sm_100a`, has no such stand-in.",
           .language = "cmake",
           .before = "set(CMAKE_CUDA_ARCHITECTURES 80 90 120) # with CUDA 12.6\n",
           .after = "set(CMAKE_CUDA_ARCHITECTURES 80 90)\n"},
          check};
}

} // namespace culift::rules
