#include "knowledge/api.h"
#include "rules/analysis/texture_references.h"
#include "rules/rewrite/texture_objects.h"
#include "rules/rule.h"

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

Rule textureReference() {
  return {{.name = "texture-reference",
           .summary = "A texture or surface reference, which CUDA 12.0 removed.",
           .why = "`texture<>` and `surface<>` variables, and the calls that bind them, do not compile from CUDA 12.0 "
                  "on. A port by hand is easy to get wrong: a zeroed `cudaTextureDesc` wraps where a reference "
                  "clamped, and an object must outlive the kernels that read it.\n\n"
                  "The fix keeps an object's handle in a `__constant__` variable of the same name, and adds the "
                  "header `tex_compat.cuh` beside the file. Fetches and kernel signatures stay as they are, and the "
                  "result builds with the old toolkit too. Each bind then waits for the device.",
           .language = "cuda",
           .before = "texture<float, 2> image;\n\n"
                     "void show(cudaArray_t pixels) {\n"
                     "  image.filterMode = cudaFilterModeLinear;\n"
                     "  cudaBindTextureToArray(image, pixels);\n"
                     "}\n",
           .after = "#include \"tex_compat.cuh\"\n"
                    "__constant__ tex_compat::Texture<float, 2> image;\n\n"
                    "void show(cudaArray_t pixels) {\n"
                    "  tex_compat::modes(image).filterMode = cudaFilterModeLinear;\n"
                    "  tex_compat::bindToArray(image, pixels);\n"
                    "}\n"},
          check};
}

} // namespace culift::rules
