#include "model/build_facts.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::string describePin(const Pin &pin, Version target) {
  return fmt::format("'{}' is for CUDA {}{}", pin.text, pin.releaseName(),
                     pin.successor.empty() ? "" : fmt::format("; for {} it is '{}'", target.str(), pin.successor));
}

Finding findingFor(const std::vector<const Pin *> &pins, Version target) {
  const Pin &first = *pins.front();
  Finding finding{.severity = Severity::Warning,
                  .span = first.span,
                  .subject = first.kind,
                  .message =
                      fmt::format("no {} is for CUDA {}: {}", first.kind, target.major, describePin(first, target))};
  Fix fix{fmt::format("name the packages for CUDA {}", target.major)};
  for (const Pin *pin : pins) {
    if (pin != &first)
      finding.related.push_back({pin->span, describePin(*pin, target)});
    fix.edits.push_back({pin->certainName, pin->successor});
  }
  if (llvm::all_of(pins, [](const Pin *pin) { return pin->certainName && pin->hostKind.empty(); }))
    finding.fix =
        std::move(fix.assume(fmt::format("nobody installs the project for CUDA {} any more", first.release.major)));
  else
    finding.manual = fmt::format("add one for CUDA {}; the old one may stay beside it", target.str());
  return finding;
}

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  std::set<std::string_view> moved;
  for (const Pin &pin : project.build.pins)
    if (pin.release.major >= target.major)
      moved.insert(pin.kind);
  std::map<std::string_view, std::vector<const Pin *>> byKind;
  for (const Pin &pin : project.build.pins)
    if (!moved.contains(pin.kind) && !moved.contains(pin.hostKind) && !pin.clash)
      if (std::vector<const Pin *> &pins = byKind[pin.kind]; pins.empty() || pins.back()->span != pin.span)
        pins.push_back(&pin);
  std::vector<Finding> findings;
  findings.reserve(byKind.size());
  for (const auto &[kind, pins] : byKind)
    findings.push_back(findingFor(pins, target));
  return findings;
}

} // namespace

Rule oldPin() { return {check}; }

} // namespace culift::rules
