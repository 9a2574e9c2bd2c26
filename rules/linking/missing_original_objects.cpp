#include "builds/edit/command_edits.h"
#include "builds/edit/link_edits.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::rules {
namespace {

/// The relocatable objects that went into the device link but are not in the program, nor in a library that it loads.
std::vector<const LinkItem *> findLeftOut(const LinkGraph &graph, const Link &link, const Link &deviceLink) {
  std::vector<Link> holders = {link};
  for (const LinkItem &item : link.items)
    if (item.kind == LinkItem::Kind::SharedLibrary && item.madeBy)
      holders.push_back(graph.open(*item.madeBy, link.condition));
  std::vector<const LinkItem *> objects;
  for (const LinkItem &item : deviceLink.items)
    if (item.isRelocatable() && llvm::none_of(holders, [&](const Link &each) { return holdsObject(each, item); }))
      objects.push_back(&item);
  return objects;
}

Finding report(const Project &project, const Link &link, const LinkItem &linked,
               std::span<const LinkItem *const> objects) {
  // Where the device-link object sits in an archive, the originals belong in that archive.
  const Step &holder = *linked.namedBy;
  std::vector<std::string> names;
  for (const LinkItem *object : objects)
    names.push_back(nameAsInput(holder, *object));
  names.erase(llvm::unique(names), names.end());
  Finding finding{.span = placeOf(holder, {}),
                  .subject = std::string(linked.file.name()),
                  .message = fmt::format("{} holds only device code, and does not replace {}; without the originals "
                                         "__fatbinwrap and their host functions are undefined",
                                         linked.file.name(), llvm::join(names, ", ")),
                  .related = {{linked.madeBy->command.origin, "the device link is here"}}};
  if (&holder != link.step)
    finding.related.push_back({link.step->command.origin, fmt::format("'{}' is linked here", nameOf(link))});
  if (const std::optional<Edits> edits = addObjects(project, holder, link.condition, objects))
    finding.fix = Fix{fmt::format("link {} as well", llvm::join(names, ", ")), *edits};
  else
    finding.manual = "the command cannot be edited for these objects alone\npass the original objects beside the "
                     "device-link object";
  return finding.under(link.condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  for (const Link &link : graph.links()) {
    if (!link.isFinal() || link.step->command.cmakeTarget || hasOpaqueObjects(graph, link))
      continue;
    for (const LinkItem &item : link.items) {
      if (item.kind != LinkItem::Kind::DeviceLinkObject)
        continue;
      const Link deviceLink = graph.open(*item.madeBy, link.condition);
      if (const std::vector<const LinkItem *> objects = findLeftOut(graph, link, deviceLink); !objects.empty())
        findings.push_back(report(project, link, item, objects));
    }
  }
  return findings;
}

} // namespace

Rule missingOriginalObjects() { return {check}; }

} // namespace culift::rules
