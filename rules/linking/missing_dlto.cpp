#include "builds/edit/command_edits.h"
#include "builds/edit/written_command.h"
#include "program/device_links.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool holdsOnlyLto(const LinkItem &item) {
  const auto isLto = [](const ArchitectureName &name) { return name.kind == ArchitectureName::Kind::Lto; };
  const auto asksForLto = [&](const CodeRequest &request) {
    return !request.code.empty() && llvm::all_of(request.code, isLto);
  };
  return item.isRelocatable() && !item.madeBy->codeRequests.empty() &&
         llvm::all_of(item.madeBy->codeRequests, asksForLto);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  for (const Link &link : graph.links()) {
    const Step &step = *link.step;
    if (!runsDeviceLinker(step) || step.option("dlink-time-opt") || step.option("lto") || step.hasUnknownWords ||
        step.command.cmakeTarget)
      continue;
    const auto object = llvm::find_if(link.items, holdsOnlyLto);
    if (object == link.items.end())
      continue;
    const ArchitectureName &lto = object->madeBy->codeRequests.front().code.front();
    Finding finding{.span = placeOf(step, {}),
                    .subject = "-dlto",
                    .message = fmt::format("{} is compiled to {}, which nvlink takes only with -dlto; add that option",
                                           object->source->file.shown(), lto.text.str()),
                    .related = {{placeOf(*object->madeBy, lto.text), "asked for here"}}};
    if (const std::optional<WrittenCommand> command = WrittenCommand::of(project.files, step))
      finding.fix = Fix{"add -dlto", {command->addOptions("-dlto")}};
    findings.push_back(std::move(finding.under(link.condition)));
  }
  return findings;
}

} // namespace

Rule missingDlto() { return {check}; }

} // namespace culift::rules
