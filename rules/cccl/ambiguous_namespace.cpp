#include "knowledge/build_changes.h"
#include "knowledge/declaring_headers.h"
#include "program/unit_headers.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// Its header instantiates a kernel, whose stub nvcc appends to the unit with an unqualified `cub::`.
constexpr std::string_view kKernelUser = "cub::PtxVersion";

const Include *findIncludeWithKernel(const Project &project, const Unit &unit) {
  const auto found = llvm::find_if(unit.includes, [&](const Include &each) {
    return each.resolved.empty() && each.name.starts_with("thrust/") &&
           isSurelyDeclared(kKernelUser, each.name, project.settings.to);
  });
  return found == unit.includes.end() ? nullptr : &*found;
}

bool leavesCubAside(const Unit &unit) {
  return llvm::any_of(std::array{"THRUST_DEVICE_SYSTEM", "THRUST_CUB_WRAPPED_NAMESPACE", "CUB_WRAPPED_NAMESPACE"},
                      [&](std::string_view macro) { return unit.defines(macro); });
}

std::vector<Finding> check(const Project &project) {
  const Version since = releaseThatBrought("thrust-holds-cub");
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units) {
    const auto directive = llvm::find_if(unit.references, [](const Reference &each) {
      return each.kind == Reference::Kind::Using && each.name == "thrust" && !each.isUncertain;
    });
    const Include *include =
        unit.isCuda && directive != unit.references.end() ? findIncludeWithKernel(project, unit) : nullptr;
    if (!include || leavesCubAside(unit))
      continue;
    Finding finding{.span = directive->span,
                    .subject = directive->name,
                    .message = fmt::format("'using namespace thrust' at file scope makes 'cub' ambiguous in the code "
                                           "that nvcc generates, as of CUDA {}; qualify Thrust's names instead",
                                           since.str()),
                    .since = since,
                    .related = {{include->span, fmt::format("<{}> brings kernels of CUB", include->name)}},
                    .manual = "which names come from Thrust is known only with its headers\ndelete the directive and "
                              "write 'using thrust::sort;' for each name, or move it into the functions that need it"};
    findings.push_back(finding.under(unit.condition));
  }
  return findings;
}

} // namespace

Rule ambiguousNamespace() { return {check}; }

} // namespace culift::rules
