#include "validate/recipe.h"

#include "knowledge/releases.h"
#include "program/gpu_code.h"
#include "program/link_graph.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Flags = Recipe::Flags;

/// Desktop toolkits have no device runtime for Tegra, and there was none before sm_35.
bool hasDeviceRuntime(int number, std::string_view suffix) {
  constexpr int kFirstWithDeviceRuntime = 35;
  const Architecture *architecture = findArchitecture(number, suffix);
  return number >= kFirstWithDeviceRuntime && !(architecture && architecture->isTegra);
}

/// Those that can launch from the device; if none can, all.
Flags usable(const std::vector<std::pair<std::string, bool>> &flags) {
  const bool anyUsable = llvm::is_contained(llvm::make_second_range(flags), true);
  Flags kept;
  for (const auto &[flag, isUsable] : flags)
    if ((isUsable || !anyUsable) && !llvm::is_contained(kept, flag))
      kept.push_back(flag);
  return kept;
}

/// Nothing if the build files do not settle them.
std::optional<Flags> architecturesOf(const Step &step) {
  if (step.hasUnknownWords)
    return std::nullopt;
  std::vector<std::pair<std::string, bool>> flags;
  for (const CodeRequest &request : step.codeRequests) {
    if (llvm::any_of(request.options, [](const Option &option) { return !option.value.isKnown(); }) ||
        (!request.arch && request.keyword.empty()))
      return std::nullopt;
    if (!request.keyword.empty())
      flags.emplace_back("-arch=" + request.keyword, true);
    else if (request.code.empty())
      flags.emplace_back("-arch=" + request.arch->text.str(),
                         hasDeviceRuntime(request.arch->number, request.arch->suffix));
    for (const ArchitectureName &code : request.arch ? request.code : std::vector<ArchitectureName>())
      flags.emplace_back(fmt::format("-gencode=arch=compute_{}{},code={}", request.arch->number, request.arch->suffix,
                                     code.text.str()),
                         hasDeviceRuntime(code.number, code.suffix));
  }
  Flags kept = usable(flags);
  if (step.option("dlink-time-opt"))
    kept.emplace_back("-dlto");
  return kept;
}

/// Code for link-time optimisation becomes machine code for the same architecture.
Flags architecturesOf(const std::vector<DeviceImage> &images) {
  std::vector<std::pair<std::string, bool>> flags;
  flags.reserve(images.size());
  for (const DeviceImage &image : images)
    flags.emplace_back(fmt::format("-gencode=arch=compute_{0}{1},code={2}_{0}{1}", image.architecture, image.suffix,
                                   image.kind == DeviceImage::Kind::Ptx ? "compute" : "sm"),
                       hasDeviceRuntime(image.architecture, image.suffix));
  return usable(flags);
}

Flags hostCompilerOf(const Step &step) {
  Flags flags;
  if (const Option *compiler = step.option("compiler-bindir"); compiler && compiler->value.isKnown()) {
    const std::string &name = compiler->value.str();
    flags.push_back("-ccbin=" + (name.find('/') == std::string::npos ? name : (step.command.directory / name).str()));
  }
  for (const TracedText &word : step.command.words)
    if (word.str().ends_with("-allow-unsupported-compiler"))
      flags.push_back(word.str());
  return flags;
}

/// The first program or shared library that what `step` compiles goes into; failing that, the first device link.
const Link *linkOf(const Step &step, const LinkGraph &graph, const BuildPlan &plan) {
  const Link *deviceLink = nullptr;
  for (const Link &link : graph.links()) {
    if (llvm::none_of(link.items, [&](const LinkItem &item) { return item.madeBy == &step; }) ||
        !llvm::is_contained(plan.steps, link.step))
      continue;
    if (link.isFinal())
      return &link;
    if (link.step->action == Action::DeviceLink && !deviceLink)
      deviceLink = &link;
  }
  return deviceLink;
}

const Step *deviceLinkOf(const Link &link) {
  for (const LinkItem &item : link.items)
    if (item.kind == LinkItem::Kind::DeviceLinkObject && item.madeBy)
      return item.madeBy;
  return link.step->driver == Driver::Nvcc ? link.step : nullptr;
}

Recipe recipeOf(const DeviceCode &observed) {
  const Flags architectures = architecturesOf(observed.images);
  return {.architectures = architectures, .linkArchitectures = architectures, .hasRdc = observed.relocatable};
}

Recipe recipeOf(const Step &step, const Link *link, const DeviceCode &observed, bool hasOwnCommand) {
  const std::optional<Flags> written = hasOwnCommand && !observed.images.empty() ? std::nullopt : architecturesOf(step);
  Recipe recipe = written ? Recipe{.architectures = *written, .linkArchitectures = *written} : recipeOf(observed);
  recipe.common = hostCompilerOf(step);
  recipe.hasRdc |= step.rdc;
  const Step *deviceLink = link && step.rdc && written ? deviceLinkOf(*link) : nullptr;
  if (deviceLink)
    recipe.linkArchitectures = architecturesOf(*deviceLink).value_or(recipe.architectures);
  if (link && link->step->action == Action::SharedLibrary)
    recipe.linking = Recipe::Linking::SharedLibrary;
  else if (link && (link->step->driver != Driver::Nvcc || link->step->action == Action::DeviceLink))
    recipe.linking = Recipe::Linking::HostCompiler;
  return recipe;
}

std::string spelled(const Flags &architectures) {
  return architectures.empty() ? "nvcc's default architecture" : fmt::to_string(fmt::join(architectures, " "));
}

} // namespace

std::string Recipe::str() const {
  std::string text = spelled(architectures);
  for (const std::string &flag : common)
    text += " " + flag;
  text += hasRdc ? ", rdc" : ", rdc (turned on for these; the project has none)";
  if (linkArchitectures != architectures)
    text += ", device-linked for " + spelled(linkArchitectures);
  switch (linking) {
  case Linking::Nvcc:
    return text + ", linked by nvcc";
  case Linking::HostCompiler:
    return text + ", linked by nvcc -dlink and the host compiler";
  case Linking::SharedLibrary:
    return text + ", linked into a shared library";
  }
  return text;
}

std::vector<Recipe> recipesOf(const BuildFacts &build, const Files &files, const BuildPlan &plan,
                              const DeviceCode &observed, bool hasOwnCommand) {
  const LinkGraph graph(build, files);
  std::vector<Recipe> all;
  for (const Step *step : plan.steps)
    if (compilesDeviceCode(*step))
      all.push_back(recipeOf(*step, linkOf(*step, graph, plan), observed, hasOwnCommand));
  if (all.empty())
    return {recipeOf(observed)};

  // Recipes that differ only in rdc build the reference programs alike.
  std::vector<std::pair<Recipe, size_t>> counted;
  for (const Recipe &recipe : all) {
    auto same = llvm::find_if(counted, [&](const auto &each) { return each.first.buildsLike(recipe); });
    if (same == counted.end())
      same = counted.emplace(same, recipe, 0);
    same->first.hasRdc |= recipe.hasRdc;
    ++same->second;
  }
  std::ranges::stable_sort(counted, std::greater(),
                           [](const auto &each) { return std::pair(each.first.hasRdc, each.second); });
  const auto distinct = llvm::make_first_range(counted);
  return {distinct.begin(), distinct.end()};
}

} // namespace culift
