#include "builds/edit/build_text.h"
#include "model/cmake_facts.h"
#include "program/device_links.h"
#include "program/device_symbols.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

class Checker {
public:
  explicit Checker(const Project &project) : project_(project), graph_(linkGraphOf(project)), units_(project) {}

  std::vector<Finding> run() {
    for (const Link &program : graph_.links()) {
      if (!program.isFinal())
        continue;
      for (const Link &deviceLink : deviceLinksIn(graph_, program))
        checkDeviceLink(program, deviceLink);
      if (runsDeviceLinker(*program.step))
        checkDeviceLink(program, program);
    }
    return std::move(findings_);
  }

private:
  void checkDeviceLink(const Link &program, const Link &deviceLink) {
    for (const LiveNeed &live : liveNeedsOf(unitsIn(units_, deviceLink))) {
      if (!live.definitions.empty() || !hasRdc(*live.user.step) || live.need->isDefinedHere ||
          live.need->use == DeviceNeed::Use::HostLaunch || live.need->use == DeviceNeed::Use::RuntimeCall)
        continue;
      Finding finding{.span = live.need->span, .subject = live.need->symbol.name};
      if (!explainSharedLibrary(finding, program, live) && !explainOtherDeviceLink(finding, program, live) &&
          !explainLeftOut(finding, program, deviceLink, live))
        continue;
      finding.related.push_back({deviceLink.step->command.origin, "device-linked here"});
      findings_.push_back(std::move(finding.under(conditionOf(program.condition, live.user))));
    }
  }

  static void pointAt(Finding &finding, const Definition &definition) {
    finding.related.push_back({definition.symbol->span, fmt::format("'{}' is defined here", finding.subject)});
  }

  bool explainSharedLibrary(Finding &finding, const Link &program, const LiveNeed &live) const {
    for (const LinkItem &item : program.items) {
      if (item.kind != LinkItem::Kind::SharedLibrary || !item.madeBy)
        continue;
      const auto definitions =
          definitionsOf(live.need->symbol, unitsIn(units_, graph_.open(*item.madeBy, program.condition)));
      if (definitions.empty())
        continue;
      finding.message =
          fmt::format("{}, which is in the shared library {}, but nvlink reads only objects and static libraries",
                      live.describe(), item.file.name());
      finding.manual = "which code belongs in which library is a matter of design\nbuild that library as a static one, "
                       "link its object into this program too, or define the function inline in a header";
      pointAt(finding, definitions.front());
      return true;
    }
    return false;
  }

  bool explainOtherDeviceLink(Finding &finding, const Link &program, const LiveNeed &live) const {
    for (const Link &other : deviceLinksIn(graph_, program)) {
      const std::vector<Definition> definitions = definitionsOf(live.need->symbol, unitsIn(units_, other));
      if (definitions.empty() || !hasRdc(*definitions.front().in.step))
        continue;
      const auto &target = other.step->command.cmakeTarget;
      finding.message = fmt::format("{}, but {} is device-linked separately{}, which seals its device code",
                                    live.describe(), definitions.front().in.unit->file.shown(),
                                    target && !target->usesFindCuda ? " by CUDA_RESOLVE_DEVICE_SYMBOLS" : "");
      finding.manual = "other programs may rely on that device link\nput both units through one device link";
      pointAt(finding, definitions.front());
      finding.related.push_back({other.step->command.origin, "its device link is here"});
      return true;
    }
    return false;
  }

  bool explainLeftOut(Finding &finding, const Link &program, const Link &deviceLink, const LiveNeed &live) const {
    const std::optional<Definition> definition = findAnyDefinition(live.need->symbol, project_.sources);
    const auto isForeignLibrary = [](const LinkItem &item) {
      return item.kind == LinkItem::Kind::LibraryName && !isSystemLibrary(item);
    };
    if (!definition || definition->in.unit->file == live.user.unit->file || !deviceLink.isFullyKnown() ||
        llvm::any_of(deviceLink.items, isForeignLibrary))
      return false;
    const std::vector<Definition> linked = definitionsOf(live.need->symbol, unitsIn(units_, program));
    // A relocatable object that a host link takes without a device link is reported as just that.
    if (!linked.empty() && hasRdc(*linked.front().in.step) != runsDeviceLinker(*program.step))
      return false;
    finding.message = fmt::format("{}, defined in {}, but that unit is not in the device link of '{}'", live.describe(),
                                  definition->in.unit->file.shown(), nameOf(program));
    finding.manual =
        "which definition is meant cannot be told\ncompile the defining unit with -rdc=true, and pass it to "
        "the device link and the final link";
    pointAt(finding, linked.empty() ? *definition : linked.front());
    return true;
  }

  const Project &project_;
  const LinkGraph &graph_;
  StepUnits units_;
  std::vector<Finding> findings_;
};

} // namespace

Rule undefinedDeviceSymbol() {
  return {[](const Project &project) { return Checker(project).run(); }};
}

} // namespace culift::rules
