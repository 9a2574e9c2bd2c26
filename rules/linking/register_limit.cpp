#include "builds/edit/command_edits.h"
#include "program/device_links.h"
#include "program/device_symbols.h"
#include "rules/rule.h"
#include "text/file_index.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::rules {
namespace {

constexpr int kRegistersPerMultiprocessor = 65536;
constexpr int kHighestRiskyCap = 64;

struct Cap {
  Span span;
  int registers = 0;
};

/// Only bounds that are written as numbers, in front of the kernel's name.
std::optional<Cap> capOf(const Files &files, Path file, llvm::StringRef kernel) {
  if (!indexOf(files, file).mentions("__launch_bounds__"))
    return std::nullopt;
  const std::span<const Token> tokens = tokensOf(files, file);
  const std::string_view name = kernel.substr(kernel.rfind(':') + 1);
  for (size_t at = 0; at + 8 < tokens.size(); ++at) {
    int threads = 0, blocks = 1;
    if (tokens[at].text != "__launch_bounds__" || !llvm::to_integer(tokens[at + 2].text, threads) ||
        (tokens[at + 3].text != ")" && (!llvm::to_integer(tokens[at + 4].text, blocks) || tokens[at + 5].text != ")")))
      continue;
    const auto rest = tokens.subspan(at + 3);
    const auto parameters = std::ranges::find(rest, "(", &Token::text);
    if (parameters != rest.end() && parameters[-1].text == name && threads > 0 && blocks > 0)
      return Cap{tokens[at].span, kRegistersPerMultiprocessor / threads / blocks};
  }
  return std::nullopt;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const StepUnits units(project);
  for (const Link &link : linkGraphOf(project).links()) {
    if (!runsDeviceLinker(*link.step) || link.step->option("dlink-time-opt"))
      continue;
    for (const LiveNeed &live : liveNeedsOf(unitsIn(units, link))) {
      if (live.need->use != DeviceNeed::Use::Call || live.definitions.size() != 1)
        continue;
      const Step &callee = *live.definitions.front().in.step;
      const std::optional<Cap> cap = capOf(project.files, live.need->span.file, live.kernel);
      if (!cap || cap->registers > kHighestRiskyCap || !hasRdc(callee) || callee.hasUnknownWords ||
          callee.option("maxrregcount"))
        continue;
      Finding finding{.severity = Severity::Warning,
                      .span = live.need->span,
                      .subject = live.need->symbol.name,
                      .message = fmt::format("{}, and nvlink refuses that if it takes more than the kernel's {} "
                                             "registers; compile it with -maxrregcount={}",
                                             live.describe(), cap->registers, cap->registers),
                      .related = {{cap->span, "the cap"}, {placeOf(callee, {}), "compiled here without one"}}};
      findings.push_back(finding.under(conditionOf(link.condition, live.user)));
    }
  }
  return findings;
}

} // namespace

Rule registerLimit() { return {check}; }

} // namespace culift::rules
