#include "knowledge/releases.h"
#include "rules/rewrite/architecture_findings.h"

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

Rule removedArchitecture() {
  return {{.name = "removed-architecture",
           .summary = "The build asks for a GPU architecture that the target no longer compiles for.",
           .why = "nvcc stops with `Unsupported gpu architecture`. The finding stands where the value was written, "
                  "however many variables it passes through.\n\n"
                  "The fix drops the architecture. If that would cost the command its last code, its last PTX or a "
                  "GPU that the target still supports, it names the oldest supported architecture instead, or the "
                  "oldest in `--gpus`. It never picks a Tegra target. It is unsafe if it gives up a GPU named in "
                  "`--gpus`, or if the toolkit in `--from` could not build the result.",
           .language = "make",
           .before = "GENCODE = -gencode arch=compute_52,code=sm_52 \\\n"
                     "          -gencode arch=compute_70,code=[sm_70,compute_70]\n",
           .after = "GENCODE = -gencode arch=compute_75,code=[sm_75,compute_75]\n"},
          check};
}

} // namespace culift::rules
