#include "rules/api/fixes/headers.h"

#include "builds/edit/command_edits.h"
#include "code/version_guard.h"
#include "model/build_facts.h"
#include "text/lines.h"
#include "text/matches.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift {
namespace {

constexpr std::string_view kRuntimeHeader = "cuda_runtime.h";

/// As with -I$(CUDA)/include/nvtx3, or an old SDK that is still installed.
bool isOnIncludePath(const Project &project, const HeaderUse &use) {
  const auto supplies = [&](llvm::StringRef written, Path folder) {
    if (written.rtrim('/').rsplit('/').second.str() + "/" + use.include.name == use.successor.replacement)
      return true;
    return use.api.library == "samples" && !folder.empty() && project.files.isFile(folder / use.include.name);
  };
  for (const size_t step : use.unit.steps)
    for (const SearchFolder &each : project.build.steps[step].includeFolders)
      if (supplies(each.text.str(), each.folder))
        return true;
  return std::ranges::any_of(project.settings.includeDirectories,
                             [&](Path folder) { return supplies(folder.str(), folder); });
}

/// Where the unit is given the samples folder that toolkits used to hold or install.
Span samplesFolderOf(const Project &project, const Unit &unit) {
  for (const size_t index : unit.steps)
    for (const SearchFolder &folder : project.build.steps[index].includeFolders)
      if (matches("/(cuda[-0-9.]*/+s|NVIDIA_CUDA-[0-9.]+_S)amples/+common/+inc", folder.text.str()))
        return placeOf(project.build.steps[index],
                       folder.text.substr(llvm::StringRef(folder.text.str()).rfind_insensitive("samples")));
  return {};
}

/// The samples are still published, so their helpers may come from anywhere else.
bool mayComeFromSamples(const Project &project, const HeaderUse &use) {
  return use.api.name.starts_with("helper_") && !samplesFolderOf(project, use.unit);
}

/// Whether the file has the successor without this include: from nvcc, or from a line above that is or becomes it.
bool isRedundant(const HeaderUse &use) {
  const std::string &successor = use.successor.replacement;
  if (successor == kRuntimeHeader && use.include.span.file.extension().starts_with(".cu"))
    return true;
  return std::ranges::any_of(use.unit.includes, [&](const Include &other) {
    if (other.span.file != use.include.span.file || other.isConditional || !other.resolved.empty())
      return false;
    const std::optional<Api> api = findApi(other.name);
    return other.name == successor || (other.span < use.include.span && api && api->removed == use.api.removed &&
                                       successorOf(*api).replacement == successor);
  });
}

void includeSupportHeader(const Project &project, const HeaderUse &use, Finding &finding) {
  const Span name = use.include.span;
  const Edit edit = isRedundant(use) ? Edit{removalOf(project.files, use.include.directive), ""}
                                     : Edit{Span::between(name.file, name.offset - 1, name.end() + 1),
                                            fmt::format("<{}>", use.successor.replacement)};
  finding.fix = Fix{
      fmt::format("include {}, which gets the helpers that the project uses", use.successor.replacement),
      {edit}}.assume(use.successor.assumption);
}

} // namespace

std::vector<HeaderUse> headerUses(const Project &project, llvm::function_ref<bool(const Api &)> wanted) {
  std::vector<HeaderUse> uses;
  for (const Unit &unit : project.sources.units)
    for (const Include &include : unit.includes) {
      const std::optional<Api> api = include.resolved.empty() ? findApi(include.name) : std::nullopt;
      if (!api || api->kind != Api::Kind::Header || !wanted(*api))
        continue;
      if (HeaderUse use = {unit, include, *api, successorOf(*api)};
          !isOnIncludePath(project, use) && !mayComeFromSamples(project, use))
        uses.push_back(std::move(use));
    }
  return uses;
}

Finding withHeaderFix(const Project &project, const HeaderUse &use, Finding finding) {
  const Successor &successor = use.successor;
  finding.span = use.include.span;
  finding.under(use.unit.condition);
  if (const Span folder = use.api.library == "samples" ? samplesFolderOf(project, use.unit) : Span())
    finding.related.push_back({folder, "the toolkit no longer has this folder"});
  if (successor.fix == Successor::Fix::Support && project.files.text(use.include.span) == use.include.name)
    includeSupportHeader(project, use, finding);
  if (successor.fix != Successor::Fix::Header || project.files.text(use.include.span) != use.include.name)
    return finding;

  if (isRedundant(use))
    finding.fix = {"delete the include", {{removalOf(project.files, use.include.directive), ""}}};
  else
    finding.fix = {fmt::format("include {}", successor.replacement), {{use.include.span, successor.replacement}}};
  if (needsGuard(project.settings, successor.since))
    finding.fix->assume(fmt::format("the code need not build before CUDA {}", successor.since->str()));
  else if (use.api.library == "device" && !use.api.removed && !use.unit.isCuda)
    finding.fix->assume("this host code calls none of the math functions that it declares, such as rsqrtf");
  return finding;
}

} // namespace culift
