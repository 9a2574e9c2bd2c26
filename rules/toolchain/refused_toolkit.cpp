#include "builds/edit/list_edits.h"
#include "model/cmake_facts.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::optional<Edits> dropUpperBound(const Files &files, Span bound) {
  const std::optional<BuildText> text = BuildText::at(files, bound);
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
    finding.fix = Fix{"accept newer toolkits", *edits, {"nothing else needs the old one"}};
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

Rule refusedToolkit() { return {check}; }

} // namespace culift::rules
