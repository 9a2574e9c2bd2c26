#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "builds/edit/link_edits.h"
#include "program/device_symbols.h"
#include "rules/rule.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// The option with which an nvcc link refuses the library.
const Option *findRefusal(const Link &link) {
  const Option *option = link.step->option("cudadevrt");
  return option && option->value.str() == "none" && llvm::none_of(link.items, isDeviceRuntime) ? option : nullptr;
}

/// The host linker reads an archive once, so it has to come after the device-link object that needs it.
bool hostLinkLacksIt(const Link &link) {
  const auto deviceLink = std::ranges::find(link.items, LinkItem::Kind::DeviceLinkObject, &LinkItem::kind);
  const bool readsAgain = llvm::any_of(link.step->command.words, [](const TracedText &word) {
    return matches("--start-group|--whole-archive|-fuse-ld=(lld|mold)", word.str());
  });
  return link.isFinal() && link.step->driver != Driver::Nvcc && deviceLink != link.items.end() &&
         std::none_of(readsAgain ? link.items.begin() : deviceLink, link.items.end(), isDeviceRuntime);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  const StepUnits units(project);
  for (const Link &link : graph.links()) {
    const Step &step = *link.step;
    const Option *refusal = runsDeviceLinker(step) ? findRefusal(link) : nullptr;
    if ((!refusal && !hostLinkLacksIt(link)) || step.hasUnknownWords)
      continue;
    const std::optional<RelatedPlace> use = findDeviceRuntimeUse(unitsIn(units, link));
    if (!use)
      continue;
    const std::string_view cause = refusal                                     ? "has -cudadevrt none"
                                   : llvm::any_of(link.items, isDeviceRuntime) ? "names cudadevrt before the objects"
                                                                               : "does not link cudadevrt";
    Finding finding{
        .span = placeOf(step, refusal ? refusal->value : TracedText()),
        .subject = "cudadevrt",
        .message = fmt::format("'{}' uses the CUDA runtime from device code, but {}; put -lcudadevrt after the objects",
                               nameOf(link), cause),
        .related = {*use}};
    if (const auto edits = refusal ? removeOption(project.files, step, *refusal) : std::nullopt)
      finding.fix = Fix{"drop -cudadevrt none", *edits};
    else if (const std::optional<Edit> edit = editorOf(step).addLibrary(project.files, step, "cudadevrt"))
      finding.fix = Fix{"link cudadevrt", {*edit}};
    findings.push_back(std::move(finding.under(link.condition)));
  }
  return findings;
}

} // namespace

Rule missingCudadevrt() { return {check}; }

} // namespace culift::rules
