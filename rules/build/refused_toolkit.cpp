#include "model/cmake_facts.h"
#include "rules/rewrite/list_edits.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::optional<Edits> dropUpperBound(const Files &files, Span bound) {
  const std::optional<BuildText> text = BuildText::at(files, BuildSystem::CMake, bound);
  if (!text || bound.length == 0)
    return std::nullopt;
  return text->of(bound) == "EXACT" ? removeItem(*text, bound) : Edits{{bound, ""}};
}

Finding report(const Project &project, const CMakeFacts::Refusal &refusal) {
  const std::string target = "CUDA " + project.settings.to.str();
  Finding finding{.span = refusal.span,
                  .subject = target,
                  .message = fmt::format("CMake stops here, because the project does not accept {}; widen the range "
                                         "of releases that it takes",
                                         target)};
  if (const std::optional<Edits> edits = dropUpperBound(project.files, refusal.upperBound))
    finding.fix = Fix{Safety::Unsafe, "accept newer toolkits, assuming that nothing else needs the old one", *edits};
  else
    finding.manual = "only the project's authors know what this check guards against\nsettle that, then change it";
  return finding.under(refusal.condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const auto &facts : project.build.cmake)
    for (const CMakeFacts::Refusal &refusal : facts->refusals)
      findings.push_back(report(project, refusal));
  return findings;
}

} // namespace

Rule refusedToolkit() {
  return {{.name = "refused-toolkit",
           .summary = "A CMake project demands another release of CUDA than the target.",
           .why = "A required `find_package` with `EXACT` or a version range, or a test of the toolkit's version that "
                  "leads to `message(FATAL_ERROR)`, stops CMake before anything is compiled.\n\n"
                  "The fix drops the upper bound of a `find_package`. It is unsafe, since the bound may guard against "
                  "something that culift cannot see, such as a prebuilt library.",
           .language = "cmake",
           .before = "find_package(CUDAToolkit 11.8 EXACT REQUIRED)\n",
           .after = "find_package(CUDAToolkit 11.8 REQUIRED)\n"},
          check};
}

} // namespace culift::rules
