#include "builds/edit/command_edits.h"
#include "knowledge/releases.h"
#include "program/device_symbols.h"
#include "rules/architectures/edits.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool isTegra(const GpuCode &code) {
  const Architecture *architecture = findArchitecture(code.number);
  return architecture && architecture->isTegra;
}

bool isRefused(const GpuCode &code, Version target) {
  return isTegra(code) && !code.isPtx && findArchitecture(code.number)->isBuiltBy(target) &&
         !findArchitecture(code.number)->hasDeviceRuntime;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const StepUnits units(project);
  for (const Step &step : project.build.steps) {
    const std::vector<GpuCode> code = codeOf(step, project.settings.to).value_or(std::vector<GpuCode>());
    // A build for Tegra alone is made with that platform's toolkit, whose device runtime has the code.
    if (!hasRdc(step) || llvm::all_of(code, isTegra))
      continue;
    std::vector<CompiledUnit> compiled;
    for (const Unit *unit : units.of(step))
      compiled.push_back({unit, &step});
    const std::optional<RelatedPlace> use = findDeviceRuntimeUse(compiled);
    for (const GpuCode &each : code) {
      if (!use || !isRefused(each, project.settings.to))
        continue;
      Finding finding{.span = placeOf(step, each.name->digits),
                      .subject = fmt::format("sm_{}", each.number),
                      .message =
                          fmt::format("the x86-64 device runtime has no code for sm_{}, a Tegra GPU, so launches from "
                                      "device code do not link; drop it for this program",
                                      each.number),
                      .related = {*use}};
      const auto isThisGpu = [&](const ArchitectureName &name) { return name.number == each.number; };
      if (const auto edits = llvm::all_of(each.request->code, isThisGpu)
                                 ? dropRequest(project.files, step, *each.request)
                                 : dropCode(project.files, step, *each.name))
        finding.fix = Fix{"drop " + finding.subject, *edits, {"this list is not used to build for that GPU"}};
      findings.push_back(std::move(finding.under(step.command.condition)));
    }
  }
  return findings;
}

} // namespace

Rule deviceLaunchOnTegra() { return {check}; }

} // namespace culift::rules
