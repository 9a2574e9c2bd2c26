#include "model/build_facts.h"
#include "model/cmake_facts.h"
#include "rules/rewrite/statement_edits.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::optional<Fix> keepModule(const Project &project, const CMakeFacts::FindCudaCall &call) {
  const std::optional<BuildText> text = BuildText::at(project.files, BuildSystem::CMake, call.span);
  if (!text)
    return std::nullopt;
  const Span statement = text->contextAt(call.span.offset).statement;
  return Fix{Safety::Safe,
             "set CMP0146 to OLD, which keeps the module while CMake still ships it",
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

Rule removedFindcuda() {
  return {{.name = "removed-findcuda",
           .summary = "The project uses CMake's FindCUDA module under a policy that takes it away.",
           .why = "Once `cmake_minimum_required` or `cmake_policy` reaches 3.27, `find_package(CUDA)` fails on every "
                  "CMake that knows policy CMP0146. A new toolkit often brings a new CMake with it.\n\n"
                  "The fix sets the policy back, which keeps the build as it is. The lasting cure is CMake's own CUDA "
                  "language: `enable_language(CUDA)`, `add_executable` for `cuda_add_executable`, "
                  "`CMAKE_CUDA_ARCHITECTURES` for the architecture flags, and `find_package(CUDAToolkit)` for the "
                  "libraries.",
           .language = "cmake",
           .before = "cmake_minimum_required(VERSION 3.18...3.28)\nfind_package(CUDA REQUIRED)\n",
           .after = "cmake_minimum_required(VERSION 3.18...3.28)\nif(POLICY CMP0146)\n  cmake_policy(SET CMP0146 OLD)\n"
                    "endif()\nfind_package(CUDA REQUIRED)\n"},
          check};
}

} // namespace culift::rules
