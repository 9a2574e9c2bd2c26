#include "knowledge/build_changes.h"
#include "program/device_links.h"
#include "program/device_symbols.h"
#include "rules/linking/declaration_edits.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool isHidden(const Definition &definition) {
  const Option *option = definition.in.step->option("device-entity-has-hidden-visibility");
  return !definition.symbol->hasDefaultVisibility && !(option && option->value.str() == "false") &&
         !definition.in.step->hasUnknownWords;
}

bool usesSharedRuntime(const Step &step) {
  const Option *cudart = step.option("cudart");
  return (cudart && cudart->value.str() == "shared") || llvm::any_of(step.inputs, [](const Input &input) {
           return input.text.str() == "cudart" || input.file.name().starts_with("libcudart.so");
         });
}

std::optional<Fix> exportKernel(const Files &files, const LiveNeed &live, const Definition &definition,
                                bool sharesRuntime) {
  const Span declared = live.need->symbol.span;
  const bool definerSeesDeclaration =
      llvm::any_of(definition.in.unit->includes, [&](const Include &each) { return each.resolved == declared.file; });
  // nvcc hides what the user declares too, so both sides need the attribute.
  std::vector<Span> names = {declared};
  if (!definerSeesDeclaration)
    names.push_back(definition.symbol->span);
  Fix fix{fmt::format("give '{}' default visibility", definition.symbol->name), {}};
  for (const Span name : names) {
    const std::optional<Span> qualifier = findSpaceQualifier(files, name);
    if (!qualifier)
      return std::nullopt;
    fix.edits.push_back({qualifier->atEnd(), R"( __attribute__((visibility("default"))))"});
  }
  if (!sharesRuntime) {
    fix.assume("both sides use one CUDA runtime (-cudart shared)");
  }
  return fix;
}

std::vector<Finding> check(const Project &project) {
  const Version since = releaseThatBrought("hidden-kernels");
  if (project.settings.to < since)
    return {};
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  const StepUnits units(project);
  for (const Link &link : graph.links()) {
    for (const LinkItem &library : link.items) {
      if (!link.isFinal() || library.kind != LinkItem::Kind::SharedLibrary || !library.madeBy)
        continue;
      const std::vector<CompiledUnit> inside = unitsIn(units, graph.open(*library.madeBy, link.condition));
      for (const LiveNeed &live : liveNeedsOf(unitsIn(units, link))) {
        if (live.need->use != DeviceNeed::Use::HostLaunch || !live.definitions.empty())
          continue;
        const std::vector<Definition> definitions = definitionsOf(live.need->symbol, inside);
        if (definitions.empty() || !isHidden(definitions.front()))
          continue;
        const std::string &name = live.need->symbol.name;
        Finding finding{.span = live.need->span,
                        .subject = name,
                        .message =
                            fmt::format("kernel '{}' is in the shared library {}, and CUDA {} hides kernels from other "
                                        "libraries; launch it there, or give it default visibility",
                                        name, library.file.name(), since.str()),
                        .since = since,
                        .related = {{definitions.front().symbol->span, fmt::format("'{}' is defined here", name)}},
                        .fix = exportKernel(project.files, live, definitions.front(),
                                            usesSharedRuntime(*link.step) && usesSharedRuntime(*library.madeBy))};
        findings.push_back(std::move(finding.under(conditionOf(link.condition, live.user))));
      }
    }
  }
  return findings;
}

} // namespace

Rule hiddenKernel() { return {check}; }

} // namespace culift::rules
