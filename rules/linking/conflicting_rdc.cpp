#include "builds/edit/command_edits.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Step &step : project.build.steps) {
    const Option *separate = step.option("device-c");
    const Option *rdc = step.option("relocatable-device-code");
    if (!separate || !rdc || rdc->value.str() != "false")
      continue;
    Finding finding{.span = placeOf(step, rdc->value),
                    .subject = "-rdc=false",
                    .message = "nvcc rejects -rdc=false together with -dc, which means -rdc=true; drop one of them",
                    .related = {{placeOf(step, step.command.words[separate->firstWord]), "-dc is given here"}}};
    if (const std::optional<Edits> edits = removeOption(project.files, step, *rdc))
      finding.fix = Fix{"drop -rdc=false", *edits};
    // A switch that only turns separate compilation off is the user's choice.
    if (step.command.condition.isDefault())
      findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace

Rule conflictingRdc() { return {check}; }

} // namespace culift::rules
