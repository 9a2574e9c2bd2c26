#include "knowledge/libraries.h"
#include "rules/analysis/api_uses.h"
#include "rules/analysis/unit_headers.h"
#include "rules/rewrite/api_fixes.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// An #if takes a macro that is gone for 0, and no compiler says so.
void reportTestedMacros(const Project &project, std::vector<Draft> &drafts) {
  for (const Unit &unit : project.sources.units)
    for (const MacroTest &test : unit.macroTests) {
      const std::optional<Api> api = test.usesValue && !test.isDefined ? findApi(test.name) : std::nullopt;
      if (!api || api->kind != Api::Kind::Macro || !api->isRemovedIn(project.settings.to) ||
          project.files.text(test.directive).find("defined") != std::string_view::npos)
        continue;
      const Successor successor = successorOf(*api);
      if (!successor.rule.empty())
        continue;
      Finding finding = removalFinding(*api, successor, project.settings.to);
      finding.severity = Severity::Warning;
      finding.span = test.span;
      finding.message =
          fmt::format("'{}' {}, so this test takes it for 0; {}", api->name, removalPhrase(*api), successor.advice);
      drafts.push_back({finding.under(unit.condition)});
    }
}

/// The functions remain for the host, so no table of names shows that kernels lost them.
void reportCublasOnDevice(const Project &project, const Unit &unit, std::vector<Draft> &drafts) {
  const std::optional<RemovedLibrary> library = findRemovedLibrary("cublas_device", project.settings.to);
  if (!library)
    return;
  const Version since = library->removed;
  for (const DeviceNeed &need : unit.deviceNeeds) {
    if (need.use != DeviceNeed::Use::RuntimeCall || need.kernel.empty() || !need.symbol.name.starts_with("cublas"))
      continue;
    // A header that was not read may have a helper of such a name.
    Finding finding{
        .severity = headersOf(project, unit).hasUnknown ? Severity::Note : Severity::Error,
        .span = need.span,
        .subject = need.symbol.name,
        .message = fmt::format(
            "kernel '{}' calls '{}', but cuBLAS for device code was removed in CUDA {}; call it from the host",
            need.kernel, need.symbol.name, since.str()),
        .since = since};
    drafts.push_back({finding.under(unit.condition)});
  }
}

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  NearbyTokens tokens(project.files);
  std::vector<Draft> drafts;
  for (const ApiUse &use :
       apiUses(project, [&](const Api &api) { return api.isRemovedIn(target) || api.mayBeRemovedIn(target); })) {
    Draft draft = {removalFinding(use.api, use.successor, target)};
    draft.finding.span = use.reference.span;
    proposeFix({project, tokens, use, draft});
    weighCertainty(use.reference, draft.finding);
    draft.finding.under(use.unit.condition);
    drafts.push_back(std::move(draft));
  }
  reportTestedMacros(project, drafts);
  for (const Unit &unit : project.sources.units)
    reportCublasOnDevice(project, unit, drafts);
  return addPrerequisites(project, std::move(drafts));
}

} // namespace

Rule removedApi() {
  return {{.name = "removed-api",
           .summary = "The code uses a function, type, constant, field or macro that the target no longer has.",
           .why = "C++ no longer compiles. C often does, with a warning, and fails when it is linked or loaded. A "
                  "compiler names each missing identifier once for each function and stops at the first failing "
                  "pass, so one rebuild does not show them all. `culift explain NAME` gives the history of a name.\n\n"
                  "Plain renames are fixed safely, behind a version test if the toolkit being left lacks the new "
                  "name. A field of `cudaDeviceProp` becomes an attribute query for the device that was given to "
                  "`cudaGetDeviceProperties`. Where that device cannot be traced, an unsafe fix finds it by the PCI "
                  "address in the struct, or else asks the current device. Some attributes are slow to query, so "
                  "keep the value if you read it in a loop. For the older cuSPARSE calls the finding prints a "
                  "skeleton of the replacement.\n\n"
                  "If the release that removed a name is only known to lie in a range, a target inside that range "
                  "gets a warning.",
           .language = "cuda",
           .before = "cudaDeviceProp gpu;\ncudaGetDeviceProperties(&gpu, device);\nif (gpu.deviceOverlap)\n  "
                     "cudaThreadSynchronize();\n",
           .after = "cudaDeviceProp gpu;\ncudaGetDeviceProperties(&gpu, device);\nif (gpu.asyncEngineCount > 0)\n  "
                    "cudaDeviceSynchronize();\n"},
          check};
}

} // namespace culift::rules
