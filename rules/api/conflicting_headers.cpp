#include "knowledge/build_changes.h"
#include "knowledge/toolkit_headers.h"
#include "model/source_facts.h"
#include "program/unit_headers.h"
#include "rules/rule.h"
#include "text/lines.h"
#include "text/tokens.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace culift::rules {
namespace {

/// cublas.h has refused to follow cublas_v2.h since the first, and cublas_v2.h to follow cublas.h since the second.
constexpr Version kLegacySecondRefused = {11, 8};
constexpr Version kLegacyFirstRefused = {12, 0};
constexpr Version kFirstMeasured = {12,
                                    8}; ///< In cuda-only-headers.tsv, whose headers are those with CUB's algorithms.

/// A call that only the legacy interface takes: one of its own helpers, or a routine with no handle in front.
Span legacyCallIn(const Project &project, const Unit &unit) {
  const llvm::Regex ownName("^cublas(Init|Shutdown|GetError|Alloc|Free|SetKernelStream|Status)$");
  const llvm::Regex routine("^cublas(I?[SDCZsdcz])[a-z0-9]+$");
  for (const Path file : filesOf(unit)) {
    const std::vector<Token> tokens = tokensIn(project.files, Span::whole(file));
    for (size_t at = 0; at + 2 < tokens.size(); ++at)
      if (tokens[at].text.starts_with("cublas") &&
          (ownName.match(tokens[at].text) ||
           (routine.match(tokens[at].text) && tokens[at + 2].kind == Token::Kind::Number)))
        return tokens[at].span;
  }
  return {};
}

void proposeFix(const Project &project, const Unit &unit, const Include &legacy, const Include &current,
                Finding &finding) {
  if (const Span call = legacyCallIn(project, unit)) {
    finding.related.push_back({call, fmt::format("'{}' is only in the legacy interface", project.files.text(call))});
    finding.manual = "the code uses the legacy interface: give its calls a cublasHandle_t from cublasCreate, or move "
                     "them to a file of their own";
    return;
  }
  const bool isRedundant = current.name == "cublas_v2.h" && current.span.file == legacy.span.file;
  // cublas.h also brought the runtime, which cublas_v2.h does not.
  const bool needsRuntime = !unit.isCuda && !llvm::is_contained(headersOf(project, unit).toolkit, "cuda_runtime.h");
  Edit edit = {legacy.directive, "#include <cublas_v2.h>"};
  if (isRedundant)
    edit = needsRuntime ? Edit{legacy.span, "cuda_runtime.h"} : Edit{removalOf(project.files, legacy.directive), ""};
  else if (needsRuntime)
    edit.text += withLineEndingsAt(project.files, legacy.span, "\n#include <cuda_runtime.h>");
  finding.fix = {"keep only cublas_v2.h", {edit}, {"every cuBLAS call passes a handle"}};
}

/// For some releases CUB's algorithms included NVTX 3, which refuses to follow NVTX 2.
void checkNvtxOrder(const Project &project, const Unit &unit, std::vector<Finding> &findings) {
  const Version target = project.settings.to, since = releaseThatBrought("nvtx3-in-thrust");
  if (target < since || target >= releaseThatBrought("nvtx3-optional") || !unit.isCuda ||
      unit.defines("NVTX_DISABLE") || unit.defines("CCCL_DISABLE_NVTX"))
    return;
  const auto old = std::ranges::find_if(
      unit.includes, [](const Include &each) { return each.resolved.empty() && each.name.starts_with("nvToolsExt"); });
  const auto algorithm = std::ranges::find_if(unit.includes, [&](const Include &each) {
    return each.resolved.empty() && (each.name == "cub/cub.cuh" || each.name.starts_with("cub/device/") ||
                                     cudaOnlySince(each.name, std::max(target, kFirstMeasured)));
  });
  if (algorithm == unit.includes.end() || algorithm < old)
    return;
  Finding finding{.span = old->span,
                  .subject = old->name,
                  .message =
                      fmt::format("<{}> brings NVTX 3 as of CUDA {}, which cannot follow <{}>; include <nvtx3/{}>",
                                  algorithm->name, since.str(), old->name, old->name),
                  .since = since,
                  .related = {{algorithm->span, "included here"}}};
  if (project.files.text(old->span) == old->name)
    finding.fix = Fix{"include NVTX 3", {{old->span, "nvtx3/" + old->name}}};
  findings.push_back(finding.under(unit.condition));
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units) {
    checkNvtxOrder(project, unit, findings);
    const auto firstDefining = [&](std::string_view macro) {
      return std::ranges::find_if(unit.includes, [&](const Include &each) {
        return each.resolved.empty() && llvm::is_contained(describeHeader(each.name).macros, macro);
      });
    };
    const auto legacy = firstDefining("CUBLAS_H_");
    const auto current = firstDefining("CUBLAS_V2_H_");
    const Version since = legacy < current ? kLegacyFirstRefused : kLegacySecondRefused;
    if (legacy == unit.includes.end() || current == unit.includes.end() || project.settings.to < since)
      continue;
    Finding finding = {
        .span = legacy->span,
        .subject = legacy->name,
        .message = fmt::format(
            "cublas.h and cublas_v2.h cannot be included together as of CUDA {}; keep only cublas_v2.h", since.str()),
        .since = since};
    finding.related.push_back({current->span, current->name == "cublas_v2.h"
                                                  ? "cublas_v2.h is included here"
                                                  : fmt::format("{} includes cublas_v2.h", current->name)});
    proposeFix(project, unit, *legacy, *current, finding);
    findings.push_back(finding.under(unit.condition));
  }
  return findings;
}

} // namespace

Rule conflictingHeaders() { return {check}; }

} // namespace culift::rules
