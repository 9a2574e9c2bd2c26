#include "model/build_facts.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  const int target = project.settings.to.major;
  std::vector<Finding> findings;
  for (const Pin &pin : project.build.pins) {
    if (!pin.clash)
      continue;
    Finding &finding = findings.emplace_back(
        Finding{.span = pin.span,
                .subject = pin.text,
                .message = fmt::format("'{}' is for CUDA {}, but is installed along with CUDA {}{}", pin.text,
                                       pin.releaseName(), target,
                                       pin.successor.empty() ? "" : fmt::format("; use '{}'", pin.successor)),
                .related = {{pin.clash, fmt::format("'{}' is for CUDA {}", pin.clashText, target)}}});
    // The same words may serve an older job of a matrix too.
    const auto servesOlder = [&](const Pin &other) { return other.span == pin.span && !other.clash; };
    if (pin.certainName && llvm::none_of(project.build.pins, servesOlder))
      finding.fix = Fix{fmt::format("name '{}'", pin.successor),
                        {{pin.certainName, pin.successor}},
                        {"nothing there needs the older library"}};
  }
  return findings;
}

} // namespace

Rule mixedPins() { return {check}; }

} // namespace culift::rules
