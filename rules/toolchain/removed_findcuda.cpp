#include "builds/edit/statement_edits.h"
#include "model/build_facts.h"
#include "model/cmake_facts.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::optional<Fix> keepModule(const Project &project, const CMakeFacts::FindCudaCall &call) {
  const std::optional<BuildText> text = BuildText::at(project.files, call.span);
  if (!text)
    return std::nullopt;
  const Span statement = text->contextAt(call.span.offset).statement;
  return Fix{"set CMP0146 to OLD, which keeps the module while CMake still ships it",
             {addLineBefore(*text, statement, "if(POLICY CMP0146)\n  cmake_policy(SET CMP0146 OLD)\nendif()")}};
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const auto &facts : project.build.cmake) {
    for (const CMakeFacts::FindCudaCall &call : facts->findCudaCalls) {
      if (!call.moduleRemoved)
        continue;
      Finding finding{.severity = Severity::Warning,
                      .span = call.span,
                      .subject = "FindCUDA",
                      .message = "CMake 3.27 and newer have no FindCUDA module under policy CMP0146; use "
                                 "enable_language(CUDA) and find_package(CUDAToolkit)",
                      .fix = keepModule(project, call)};
      if (call.policyOrigin)
        finding.related.push_back({call.policyOrigin, "CMP0146 is set to NEW here"});
      findings.push_back(std::move(finding.under(call.condition)));
    }
  }
  return findings;
}

} // namespace

Rule removedFindcuda() { return {check}; }

} // namespace culift::rules
