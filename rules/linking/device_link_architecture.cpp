#include "builds/edit/command_edits.h"
#include "builds/edit/written_command.h"
#include "program/device_links.h"
#include "rules/architectures/edits.h"
#include "rules/architectures/plan.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// Empty unless all of it is known and the target builds it.
std::vector<GpuCode> settledCodeOf(const Step &step, Version target) {
  std::vector<GpuCode> code = codeOf(step, target).value_or(std::vector<GpuCode>());
  const auto stopsTheBuild = [&](const GpuCode &each) {
    const Standing standing = standingOf(each.number, each.suffix, target);
    return standing == Standing::Removed || standing == Standing::TooNew;
  };
  return llvm::any_of(code, stopsTheBuild) ? std::vector<GpuCode>() : code;
}

std::vector<int> numbersOf(std::span<const GpuCode> code) {
  std::vector<int> numbers;
  for (const GpuCode &each : code)
    numbers.push_back(each.number);
  llvm::sort(numbers);
  numbers.erase(llvm::unique(numbers), numbers.end());
  return numbers;
}

std::optional<Edit> matchCompile(const Files &files, const Link &link, const Step &compile) {
  const Step &step = *link.step;
  const std::optional<WrittenCommand> command = WrittenCommand::of(files, step);
  const std::string flags = spellArchitecturesLike(files, compile, step);
  const auto differs = [&](const LinkItem &item) {
    return item.isRelocatable() && spellArchitecturesLike(files, *item.madeBy, step) != flags;
  };
  if (!command || flags.empty() || llvm::any_of(link.items, differs))
    return std::nullopt;
  if (step.codeRequests.empty())
    return command->addOptions(flags);
  const CodeRequest &request = step.codeRequests.front();
  if (step.codeRequests.size() > 1 || request.options.size() > 1)
    return std::nullopt;
  const Option &option = request.options.front();
  if (const auto written = findWritten(files, step, option);
      written && command->wordOf(step.command.words[option.firstWord]))
    return Edit{written->span, flags};
  // The link's own variable: a later -arch overrides an earlier one only with a warning, so its number changes.
  const std::vector<const ArchitectureName *> wanted = namesIn(compile.codeRequests.front());
  const bool isOneNumber = request.code.empty() && compile.codeRequests.size() == 1;
  return isOneNumber ? renumber(files, step, *request.arch, wanted.front()->number) : std::nullopt;
}

std::optional<Finding> checkLink(const Project &project, const LinkGraph &graph, const Link &link) {
  const Step &step = *link.step;
  std::vector<GpuCode> linked = settledCodeOf(step, project.settings.to);
  std::erase_if(linked, std::mem_fn(&GpuCode::isPtx));
  const std::vector<Link> earlier = deviceLinksIn(graph, link);
  for (const LinkItem &item : link.items) {
    if (!item.isRelocatable() || llvm::any_of(earlier, [&](const Link &each) { return holdsObject(each, item); }))
      continue;
    const std::vector<GpuCode> compiled = settledCodeOf(*item.madeBy, project.settings.to);
    const auto missing = llvm::find_if(linked, [&](const GpuCode &each) { return !anyRunsOn(compiled, each.number); });
    if (compiled.empty() || missing == linked.end())
      continue;
    Finding finding{.severity = Severity::Warning,
                    .span = placeOf(step, missing->name ? missing->name->digits : TracedText()),
                    .subject = fmt::format("sm_{}", missing->number),
                    .message =
                        fmt::format("the device link is for {}sm_{}, but {} is compiled for {}, so nvlink leaves its "
                                    "kernels out; give both the same architectures",
                                    missing->name ? "" : "nvcc's default, ", missing->number, item.source->file.shown(),
                                    spellArchitectures(numbersOf(compiled))),
                    .related = {{item.madeBy->command.origin, "compiled here"}}};
    if (!step.command.origin.contains(finding.span))
      finding.related.push_back({step.command.origin, "device-linked here"});
    if (const std::optional<Edit> edit = matchCompile(project.files, link, *item.madeBy))
      finding.fix = Fix{"device-link for the architectures of the objects", {*edit}};
    return finding.under(link.condition);
  }
  return std::nullopt;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  for (const Link &link : graph.links())
    if (std::optional<Finding> finding = runsDeviceLinker(*link.step) ? checkLink(project, graph, link) : std::nullopt)
      findings.push_back(std::move(*finding));
  return findings;
}

} // namespace

Rule deviceLinkArchitecture() { return {check}; }

} // namespace culift::rules
