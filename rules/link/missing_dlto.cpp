#include "rules/analysis/device_links.h"
#include "rules/rewrite/command_edits.h"
#include "rules/rewrite/written_command.h"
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
      finding.fix = Fix{Safety::Safe, "add -dlto", {command->addOptions("-dlto")}};
    findings.push_back(std::move(finding.under(link.condition)));
  }
  return findings;
}

} // namespace

Rule missingDlto() {
  return {{.name = "missing-dlto",
           .summary = "Objects that hold only link-time-optimisation code are device-linked without -dlto.",
           .why =
               "`code=lto_90` leaves all code generation to the device link, which stops with `LTO objects found, use "
               "-dlto` unless it has that option.\n\n"
               "The fix adds it.",
           .language = "sh",
           .before = "nvcc -gencode arch=compute_90,code=lto_90 -dc a.cu\nnvcc -arch=sm_90 a.o -o app\n",
           .after = "nvcc -gencode arch=compute_90,code=lto_90 -dc a.cu\nnvcc -arch=sm_90 -dlto a.o -o app\n"},
          check};
}

} // namespace culift::rules
