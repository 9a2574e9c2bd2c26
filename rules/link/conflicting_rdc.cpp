#include "rules/rewrite/command_edits.h"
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
      finding.fix = Fix{Safety::Safe, "drop -rdc=false", *edits};
    // A switch that only turns separate compilation off is the user's choice.
    if (step.command.condition.when.empty())
      findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace

Rule conflictingRdc() {
  return {{.name = "conflicting-rdc",
           .summary = "One command has both -dc and -rdc=false.",
           .why = "nvcc stops with `'--device-c (-dc)' is not compatible with '--relocatable-device-code=false'`. This "
                  "happens when shared flags turn separate compilation off and one rule turns it on.\n\n"
                  "The fix drops `-rdc=false`, which is the default for the other commands anyway.",
           .language = "make",
           .before = "NVCCFLAGS = -O2 -rdc=false\n%.o: %.cu\n\tnvcc $(NVCCFLAGS) -dc $< -o $@\n",
           .after = "NVCCFLAGS = -O2\n%.o: %.cu\n\tnvcc $(NVCCFLAGS) -dc $< -o $@\n"},
          check};
}

} // namespace culift::rules
