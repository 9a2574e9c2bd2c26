#include "rules/textures/objects.h"

#include "code/prerequisites.h"
#include "code/syntax_queries.h"
#include "knowledge/embedded.h"
#include "model/build_facts.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr std::string_view kHeader = "tex_compat.cuh";
constexpr std::string_view kHeaderGuard = "TEX_COMPAT_CUH";

bool hasReference(const Unit &unit, llvm::function_ref<bool(const Reference &)> test) {
  return std::ranges::any_of(unit.references, test);
}

/// The driver API finds a reference by its name in the compiled module, where an object cannot be found.
bool isLookedUpByDriver(const Project &project, const TextureReference &texture) {
  const bool isBoundByRuntime = std::ranges::any_of(texture.units, [](const Unit *unit) {
    return hasReference(*unit, [](const Reference &each) { return findTextureCall(each.name).has_value(); });
  });
  const auto looksUp = [&](const Reference &call) {
    if ((call.name != "cuModuleGetTexRef" && call.name != "cuModuleGetSurfRef") || call.arguments.empty())
      return false;
    const Argument &name = call.arguments.back();
    if (name.isString && project.files.text(name.span) != fmt::format("\"{}\"", texture.name))
      return false;
    // Among many programs, one that binds its own "tex" is not the module of another folder's.
    return !isBoundByRuntime || (name.isString && call.span.file.parent() == texture.span.file.parent());
  };
  return std::ranges::any_of(project.sources.units, [&](const Unit &unit) { return hasReference(unit, looksUp); });
}

bool isBuiltAsOldCxx(const Project &project, const Unit &unit) {
  return std::ranges::any_of(unit.steps, [&](size_t index) {
    const std::optional<TracedText> &standard = project.build.steps[index].standard;
    return standard && (standard->str().ends_with("++03") || standard->str().ends_with("++98"));
  });
}

/// The support header is C++.
bool isCompiledAsC(const Project &project, const TextureSite &site) {
  return std::ranges::any_of(project.sources.units, [&](const Unit &unit) {
    return unit.isC && hasReference(unit, [&](const Reference &each) { return each.span == site.span; });
  });
}

bool mayBind(const TextureSite &site, const TextureReference &texture) {
  if (site.edits.empty() || (!site.owner.empty() && site.owner != lastName(texture.name)))
    return false;
  const std::string &call = site.edits.front().text;
  return call.starts_with("tex_compat::bind") && call.ends_with("Surface") == texture.isSurface;
}

std::string sketchFor(const TextureReference &texture) {
  const std::string_view name = texture.name.empty() ? "object" : lastName(texture.name);
  if (texture.isSurface)
    return fmt::format("Make an object where the surface is bound, and pass it to the kernels that use it:\n"
                       "  cudaResourceDesc resource = {{}};  // resType and res.array.array, as in the bind\n"
                       "  cudaSurfaceObject_t {0};\n"
                       "  cudaCreateSurfaceObject(&{0}, &resource);",
                       name);
  return fmt::format(
      "Make an object where the texture is bound, and pass it to the kernels that read it:\n"
      "  cudaResourceDesc resource = {{}};  // resType and res, as in the bind\n"
      "  cudaTextureDesc sampler = {{}};    // the reference's modes, which default to cudaAddressModeClamp\n"
      "  cudaTextureObject_t {0};\n"
      "  cudaCreateTextureObject(&{0}, &resource, &sampler, NULL);\n"
      "Each fetch then names its result type, as in tex2D<float>({0}, x, y).",
      name);
}

/// The header lies beside the file that includes it, so that no build file has to change.
void addHeaderFiles(const Files &files, Fix &fix) {
  const std::string angled = fmt::format("<{}>", kHeader);
  std::set<Path> headers;
  for (Edit &edit : fix.edits) {
    if (const size_t at = edit.text.find(angled); at != std::string::npos) {
      edit.text.replace(at, angled.size(), fmt::format("\"{}\"", kHeader));
      headers.insert(edit.span.file.parent() / kHeader);
    }
  }
  for (const Path header : headers)
    if (!files.isFile(header))
      fix.edits.push_back({{header, 0, 0}, std::string(embeddedFile("rules/textures/assets/tex_compat.cuh"))});
}

} // namespace

const std::vector<TextureSite> &TextureRewriter::sitesIn(Path file) {
  const auto known = sites_.find(file);
  return known != sites_.end() ? known->second : sites_[file] = textureSitesIn(project_, textures_, file);
}

std::vector<const TextureSite *> TextureRewriter::sitesOf(const TextureReference &texture) {
  std::vector<const TextureSite *> sites;
  for (const Path file : texture.files)
    for (const TextureSite &site : sitesIn(file))
      sites.push_back(&site);
  if (std::ranges::none_of(sites, [](const TextureSite *site) { return site->owner.empty(); }))
    std::erase_if(sites, [&](const TextureSite *site) { return site->owner != lastName(texture.name); });
  return sites;
}

TextureRewriter::Family TextureRewriter::familyOf(const TextureReference &texture) {
  Family family = {{&texture}, sitesOf(texture)};
  for (bool grew = true; grew;) {
    grew = false;
    for (const TextureReference &other : textures_) {
      if (llvm::is_contained(family.members, &other))
        continue;
      const std::vector<const TextureSite *> sites = sitesOf(other);
      const bool usesBaseType = std::ranges::any_of(family.sites, &TextureSite::usesBaseType);
      const auto isShared = [&](const TextureSite *site) {
        return llvm::is_contained(family.sites, site) || (usesBaseType && site->usesBaseType);
      };
      if (std::ranges::none_of(sites, isShared))
        continue;
      family.members.push_back(&other);
      for (const TextureSite *site : sites)
        if (!llvm::is_contained(family.sites, site))
          family.sites.push_back(site);
      grew = true;
    }
  }
  return family;
}

std::string TextureRewriter::obstacleTo(const Family &family) const {
  const bool hasMacroBody = std::ranges::any_of(family.sites, &TextureSite::declaresInMacro);
  for (const TextureSite *site : family.sites) {
    if (!site->obstacle.empty())
      return site->obstacle;
    if (isCompiledAsC(project_, *site))
      return fmt::format("'{}' is used from C", project_.files.text(site->span));
    if (site->isDeclaredByMacro && !hasMacroBody)
      return fmt::format("'{}' is declared by a macro that does not spell out its type", site->owner);
    const Path header = site->span.file.parent() / kHeader;
    if (site->needsHeader && project_.files.isFile(header) &&
        project_.files.text(header).find(kHeaderGuard) == std::string_view::npos)
      return fmt::format("the name {} is taken by another file", header.shown());
  }
  for (const TextureReference *member : family.members) {
    if (isLookedUpByDriver(project_, *member))
      return fmt::format("the driver API looks '{}' up by name, and would not find an object", member->name);
    if (std::ranges::any_of(member->units, [&](const Unit *unit) { return isBuiltAsOldCxx(project_, *unit); }))
      return "the support header needs C++11, and the build asks for an older dialect";
  }
  const auto isNamed = [](const TextureReference *member) { return !member->name.empty(); };
  if (std::ranges::none_of(family.members, isNamed))
    return "the declaration of the reference was not found";
  return {};
}

Fix TextureRewriter::fixFor(const Family &family, const TextureReference &texture) const {
  Fix fix;

  for (const TextureSite *site : family.sites) {
    for (const Edit &edit : site->edits)
      if (!llvm::is_contained(fix.edits, edit))
        fix.edits.push_back(edit);

    fix.assume(site->assumption);
  }
  for (const TextureReference *member : family.members) {
    if (member->isRead &&
        std::ranges::none_of(family.sites, [&](const TextureSite *site) { return mayBind(*site, *member); }))
      fix.assume("nothing outside these sources, such as PyCUDA or JCuda, binds it by name");
    for (const Unit *unit : member->units)
      if (hasReference(*unit, [](const Reference &each) { return each.name == "cudaStreamBeginCapture"; }))
        fix.assume("no bind happens while a graph is captured, or between its capture and its launch");
  }

  const std::string_view kind = texture.isSurface ? "surface" : "texture";
  fix.summary = texture.name.empty() ? fmt::format("use {} objects, through {}", kind, kHeader)
                                     : fmt::format("keep a {} object in '{}', through {}", kind, texture.name, kHeader);

  return fix;
}

std::vector<Finding> TextureRewriter::withFixes(std::vector<Finding> findings) {
  std::vector<Draft> drafts;
  for (auto [finding, texture] : llvm::zip_equal(findings, textures_)) {
    Draft &draft = drafts.emplace_back(Draft{.finding = std::move(finding)});
    const Family family = familyOf(texture);
    if (const std::string obstacle = obstacleTo(family); !obstacle.empty()) {
      draft.finding.manual = obstacle + "\n" + sketchFor(texture);
      continue;
    }
    draft.finding.fix = fixFor(family, texture);
    for (const TextureSite *site : family.sites)
      if (site->needsHeader)
        draft.includes.emplace_back(site->span, kHeader);
  }
  findings = addPrerequisites(project_, std::move(drafts));
  for (Finding &finding : findings)
    if (finding.fix)
      addHeaderFiles(project_.files, *finding.fix);
  return findings;
}

} // namespace culift
