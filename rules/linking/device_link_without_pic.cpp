#include "builds/edit/command_edits.h"
#include "builds/edit/written_command.h"
#include "program/device_links.h"
#include "program/link_graph.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// nvcc passes -fPIC on by itself under -shared.
bool isPositionIndependent(const Step &step) {
  return step.option("shared") || llvm::any_of(step.command.words, [](const TracedText &word) {
           return !word.isKnown() || llvm::StringRef(word.str()).contains_insensitive("-fpic");
         });
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Link &link : linkGraphOf(project).links()) {
    if (link.step->action != Action::SharedLibrary)
      continue;
    for (const LinkItem &item : link.items) {
      // The device links that a build system makes up are its own affair.
      const bool isSuspect =
          item.kind == LinkItem::Kind::DeviceLinkObject && item.archive.empty() && !isPositionIndependent(*item.madeBy);
      const std::optional<WrittenCommand> command =
          isSuspect ? WrittenCommand::of(project.files, *item.madeBy) : std::nullopt;
      if (!command)
        continue;
      Finding finding{.span = placeOf(*item.madeBy, {}),
                      .subject = "-fPIC",
                      .message =
                          fmt::format("this device link goes into {}, but is made without -fPIC; add -Xcompiler -fPIC",
                                      nameOf(link)),
                      .related = {{placeOf(*link.step, {}), "linked here"}},
                      .fix = Fix{"add -Xcompiler -fPIC", {command->addOptions("-Xcompiler -fPIC")}}};
      findings.push_back(finding.under(link.condition));
    }
  }
  return findings;
}

} // namespace

Rule deviceLinkWithoutPic() { return {check}; }

} // namespace culift::rules
