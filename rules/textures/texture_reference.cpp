#include "knowledge/api.h"
#include "rules/rule.h"
#include "rules/textures/inventory.h"
#include "rules/textures/objects.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

Finding findingFor(const TextureReference &texture, const Api &api, Version target) {
  const bool isRemoved = api.isRemovedIn(target);
  const std::string_view kind = texture.isSurface ? "surface" : "texture";
  const Version since = isRemoved ? *api.removed : *api.deprecated;
  const std::string what = texture.name.empty() ? fmt::format("'{}' works on a {} reference", texture.firstCall, kind)
                                                : fmt::format("'{}' is a {} reference", texture.name, kind);
  Finding finding = {.severity = isRemoved ? Severity::Error : Severity::Warning,
                     .span = texture.span,
                     .subject = texture.name.empty() ? texture.firstCall : texture.name,
                     .message = fmt::format("{}, which CUDA {} {}; use a {} object", what, since.str(),
                                            isRemoved ? "removed" : "deprecated", kind),
                     .since = since,
                     .related = {texture.uses.begin(), texture.uses.end()}};
  return finding.under(texture.condition);
}

std::vector<Finding> check(const Project &project) {
  // The types carry no mark of deprecation, but no reference can be used without a bind.
  const Api api = *findApi("cudaBindTexture");
  if (!api.warnsIn(project.settings.to))
    return {};
  const std::vector<TextureReference> textures = textureReferences(project);
  std::vector<Finding> findings;
  findings.reserve(textures.size());
  for (const TextureReference &texture : textures)
    findings.push_back(findingFor(texture, api, project.settings.to));
  return TextureRewriter(project, textures).withFixes(std::move(findings));
}

} // namespace

Rule textureReference() { return {check}; }

} // namespace culift::rules
