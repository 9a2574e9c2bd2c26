#include "builds/cmake/target_edits.h"
#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "builds/edit/link_edits.h"
#include "model/cmake_facts.h"
#include "rules/prebuilt/archive_members.h"
#include "rules/prebuilt/binary_uses.h"
#include "rules/rule.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

using Objects = std::span<const LinkItem *const>;

std::string spellSources(Objects objects) {
  const std::string first = objects.front()->source->file.shown();
  if (objects.size() <= 2)
    return objects.size() == 1 ? first : fmt::format("{} and {}", first, objects.back()->source->file.shown());
  return fmt::format("{} and {} more sources", first, objects.size() - 1);
}

void explainForCMake(Finding &finding, const Project &project, const Link &link, Objects objects) {
  constexpr const char *kResolve = "CUDA_RESOLVE_DEVICE_SYMBOLS";
  const CMakeTarget &target = *link.step->command.cmakeTarget;
  if (const auto off = target.properties.find(kResolve); off != target.properties.end() && !target.usesFindCuda) {
    finding.message =
        fmt::format("'{}' takes relocatable device code from {}, but its {} is off, so nothing device-links it",
                    target.name, spellSources(objects), kResolve);
    finding.related.push_back({finding.span, "the target is declared here"});
    finding.span = placeOf(*link.step, off->second);
    if (const std::optional<Edit> edit = switchPropertyOn(project.files, *link.step, kResolve))
      finding.fix = Fix{fmt::format("turn {} on", kResolve), {*edit}, {"nothing relies on its being off"}};
    return;
  }
  finding.message = fmt::format("'{}' takes relocatable device code from {}, but CMake adds a device link only for "
                                "CUDA_SEPARABLE_COMPILATION, and not for -rdc=true or an object library",
                                target.name, spellSources(objects));
  std::optional<Edits> edits = deviceLinkInCMake(project.files, link, objects);
  if (!edits)
    return;
  for (const LinkItem *object : objects) {
    const std::optional<Edit> edit = switchPropertyOn(project.files, *object->madeBy, "CUDA_SEPARABLE_COMPILATION");
    if (!edit)
      return;
    if (!matches("^(on|true|yes|1)$", llvm::StringRef(project.files.text(edit->span)).lower()))
      addEdits(*edits, {*edit});
  }
  if (!edits->empty())
    finding.fix = Fix{"turn CUDA_SEPARABLE_COMPILATION on", *edits};
}

void explainForExtension(Finding &finding, const Project &project, const Link &link, Objects objects) {
  finding.message = fmt::format("'{}' takes relocatable device code from {}, but PyTorch adds a device link only to a "
                                "CUDAExtension with dlink=True, so importing it fails",
                                nameOf(link), spellSources(objects));
  const BuildEditor &editor = editorOf(*link.step);
  if (const auto edits = llvm::expectedToOptional(*editor.declareDeviceLink(project.files, link, objects)))
    finding.fix = Fix{"add dlink=True", *edits}.assume(editor.deviceLinkAssumption(/*isLinked=*/true));
}

void explainForCommand(Finding &finding, const Project &project, const LinkGraph &graph, const Link &link,
                       Objects objects) {
  const std::vector<Link> existing = deviceLinksIn(graph, link);
  finding.message = fmt::format("'{}' takes relocatable device code from {}, {}, so __cudaRegisterLinkedBinary is "
                                "undefined; {}",
                                nameOf(link), spellSources(objects),
                                existing.empty() ? "but no device link" : "which its device link leaves out",
                                existing.empty() ? "add an `nvcc -dlink` object" : "pass every such object to -dlink");
  for (const Link &each : existing)
    finding.related.push_back(
        {each.step->command.origin, fmt::format("this -dlink lacks {}", nameAsInput(*each.step, *objects.front()))});
  if (const Option *off = link.step->option("no-device-link"); off && existing.empty()) {
    if (const std::optional<Edits> edits = removeOption(project.files, *link.step, *off))
      finding.fix = Fix{"drop -nodlink", *edits};
  } else if (const std::optional<Edits> edits = deviceLinkObjects(project, graph, link, objects)) {
    finding.fix = Fix{existing.empty() ? "add a device link" : "add the objects to the device link", *edits};
  }
}

/// A shared library may leave the registration to a device link in the program that loads it.
bool isDeviceLinkedElsewhere(const LinkGraph &graph, const Link &link, const LinkItem &object) {
  const auto loadsAndLinksIt = [&](const Link &program) {
    return llvm::any_of(program.items, [&](const LinkItem &item) { return item.madeBy == link.step; }) &&
           llvm::any_of(deviceLinksIn(graph, program), [&](const Link &each) { return holdsObject(each, object); });
  };
  return link.step->action == Action::SharedLibrary && llvm::any_of(graph.links(), loadsAndLinksIt);
}

/// The build may copy a library that holds the device link to where an -l finds it.
bool mayComeInCopiedLibrary(const LinkGraph &graph, const Link &link, const LinkItem &object) {
  const auto isUnresolved = [](const LinkItem &item) {
    return item.kind == LinkItem::Kind::LibraryName && !isSystemLibrary(item);
  };
  return llvm::any_of(link.items, isUnresolved) && llvm::any_of(graph.links(), [&](const Link &library) {
           return library.step->action == Action::Archive &&
                  llvm::any_of(deviceLinksIn(graph, library), [&](auto &each) { return holdsObject(each, object); });
         });
}

bool isRegistration(const std::string &symbol) { return symbol.starts_with("__cudaRegisterLinkedBinary"); }

/// Whether every input of the program is a source, or a file that is built or was read, or a library of the system.
bool isSeenInFull(const Project &project, const Link &link) {
  return !link.step->hasUnknownWords && llvm::all_of(link.items, [&](const LinkItem &item) {
    return item.madeBy ? item.source || !item.madeBy->hasUnknownWords
                       : isSystemLibrary(item) || project.binaries.files.contains(item.file);
  });
}

/// Relocatable code that the project ships compiled, in a program without any device link.
std::optional<Finding> checkPrebuilt(const Project &project, const LinkGraph &graph, const BinaryUse &use) {
  const Link *link = use.link;
  if (!link || use.madeBy || link->step->action != Action::Executable || runsDeviceLinker(*link->step) ||
      !deviceLinksIn(graph, *link).empty() || !isSeenInFull(project, *link))
    return std::nullopt;
  const auto lacksRegistration = [&](const ObjectFacts &object) {
    return llvm::any_of(object.undefined, [&](const std::string &symbol) {
      return isRegistration(symbol) && !isDefinedNearby(project, use, symbol);
    });
  };
  if (use.binary->kind == BinaryKind::SharedLibrary || llvm::none_of(use.binary->objects, lacksRegistration))
    return std::nullopt;
  const std::set<const ObjectFacts *> unused = unusedMembers(project, use);
  if (llvm::none_of(use.binary->objects,
                    [&](const ObjectFacts &object) { return !unused.contains(&object) && lacksRegistration(object); }))
    return std::nullopt;
  Finding finding{.span = placeOf(*link->step, {}),
                  .subject = nameOf(*link),
                  .message = fmt::format("'{}' takes relocatable device code from {}, but no device link, so "
                                         "__cudaRegisterLinkedBinary is undefined; add an `nvcc -dlink` object",
                                         nameOf(*link), use.file.shown()),
                  .manual = "the build does not say which GPUs that file is for\npass it to `nvcc -dlink` with its "
                            "architectures, and link the output too; or let nvcc do the final link"};
  return finding.under(link->condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  for (const Link &link : graph.links()) {
    std::vector<const LinkItem *> objects = findNotDeviceLinked(graph, link, hasRdc);
    std::erase_if(objects, [&](const LinkItem *object) {
      return isDeviceLinkedElsewhere(graph, link, *object) || mayComeInCopiedLibrary(graph, link, *object);
    });
    if (objects.empty() || hasOpaqueObjects(graph, link))
      continue;
    const Step &compile = *objects.front()->madeBy;
    const Option *rdc = compile.option(compile.option("device-c") ? "device-c" : "relocatable-device-code");
    Finding finding{.span = placeOf(*link.step, {}), .subject = nameOf(link)};
    if (const Span place = rdc ? compile.command.words[rdc->firstWord].origin() : Span())
      finding.related.push_back({place, "separate compilation is turned on here"});
    if (link.step->command.cmakeTarget)
      explainForCMake(finding, project, link, objects);
    else if (link.step->command.makesExtension)
      explainForExtension(finding, project, link, objects);
    else
      explainForCommand(finding, project, graph, link, objects);
    if (!finding.fix)
      finding.manual = "the link cannot be edited for these objects alone\npass all relocatable objects of the program "
                       "to one `nvcc -dlink`, and link its output with them; or let nvcc do the final link";
    findings.push_back(std::move(finding.under(link.condition)));
  }
  for (const BinaryUse &use : findBinaryUses(project, graph))
    if (std::optional<Finding> finding = checkPrebuilt(project, graph, use))
      findings.push_back(std::move(*finding));
  return findings;
}

} // namespace

Rule missingDeviceLink() { return {check}; }

} // namespace culift::rules
