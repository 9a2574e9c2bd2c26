#include "knowledge/libraries.h"
#include "program/unit_headers.h"
#include "rules/api/api_uses.h"
#include "rules/api/fixes/fixer.h"
#include "rules/api/fixes/support_headers.h"
#include "rules/rule.h"
#include "text/file_index.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// An #if takes a macro that is gone for 0, and no compiler says so.
void reportTestedMacros(const Project &project, std::vector<Draft> &drafts) {
  for (const Unit &unit : project.sources.units)
    for (const MacroTest &test : unit.macroTests) {
      const std::optional<Api> api = test.usesValue && !test.isDefined ? findApi(test.name) : std::nullopt;
      if (!api || api->kind != Api::Kind::Macro || !api->isRemovedIn(project.settings.to) ||
          llvm::any_of(tokensIn(project.files, test.directive),
                       [](const Token &each) { return each.text == "defined"; }))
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

    Finding finding{

        .span = need.span,
        .subject = need.symbol.name,
        .message = fmt::format(
            "kernel '{}' calls '{}', but cuBLAS for device code was removed in CUDA {}; call it from the host",
            need.kernel, need.symbol.name, since.str()),
        .since = since};
    if (headersOf(project, unit).hasUnknown)
      finding.doubt("unless a header that could not be read declares it");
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
  std::vector<Finding> findings = addPrerequisites(project, std::move(drafts));
  supplySupportHeaders(project, findings);
  return findings;
}

} // namespace

Rule removedApi() { return {check}; }

} // namespace culift::rules
