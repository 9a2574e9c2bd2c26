#include "rules/textures/objects.h"

#include "code/prerequisites.h"
#include "code/syntax_queries.h"
#include "knowledge/embedded.h"
#include "model/build_facts.h"

#include <algorithm>

#include "code/support_header.h"
#include "model/file_kinds.h"
#include "program/unit_headers.h"
#include "text/file_index.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr std::string_view kHeader = "tex_compat.cuh";
constexpr int64_t kConstantMemory = 65536;

bool hasReference(const Unit &unit, llvm::function_ref<bool(const Reference &)> test) {
  return std::ranges::any_of(unit.references, test);
}

/// The driver API finds a reference by its name in the compiled module, where an object cannot be found.
/// `inLoneHeader` asks for the look-ups in headers that no source includes, in place of the others.
bool isLookedUpByDriver(const Project &project, const TextureReference &texture, bool inLoneHeader = false) {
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
  return std::ranges::any_of(project.sources.units, [&](const Unit &unit) {
    return unit.isLoneHeader() == inLoneHeader && hasReference(unit, looksUp);
  });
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

bool fillsConstantMemory(const Unit &unit) {
  int64_t bytes = 0;
  for (const Variable &variable : unit.variables)
    if (!variable.isExtern)
      bytes += variable.storage == Variable::Storage::Constant ? variable.type.bytes.value_or(0)
               : variable.storage == Variable::Storage::Texture || variable.storage == Variable::Storage::Surface ? 8
                                                                                                                  : 0;
  return bytes > kConstantMemory;
}

bool launchesIntoStream(const Unit &unit) {
  return llvm::any_of(unit.functions, [](const Function &function) {
    return holds(function.body, [](const Node &node) {
      if (node.kind != Node::Kind::Launch)
        return node.text.starts_with("cudaLaunch");
      return node.children.size() > 1 && node.children[1].children.size() > 3 &&
             withoutCasts(node.children[1].children[3]).value != 0;
    });
  });
}

} // namespace

const std::vector<TextureSite> &TextureRewriter::sitesIn(Path file) {
  const auto known = sites_.find(file);
  return known != sites_.end() ? known->second : sites_[file] = textureSitesIn(project_, textures_, file);
}

const std::vector<const TextureSite *> &TextureRewriter::sitesOf(const TextureReference &texture) {
  const auto [known, isNew] = sitesByTexture_.try_emplace(&texture);
  std::vector<const TextureSite *> &sites = known->second;
  if (!isNew)
    return sites;
  for (const Path file : texture.files)
    for (const TextureSite &site : sitesIn(file))
      sites.push_back(&site);
  if (std::ranges::none_of(sites, [](const TextureSite *site) { return site->owner.empty(); }))
    std::erase_if(sites, [&](const TextureSite *site) { return site->owner != lastName(texture.name); });
  return sites;
}

void TextureRewriter::indexSites() {
  texturesBySite_.clear();
  for (const TextureReference &texture : textures_)
    for (const TextureSite *site : sitesOf(texture)) {
      texturesBySite_[site].push_back(&texture);
      if (site->usesBaseType)
        texturesBySite_[nullptr].push_back(&texture);
    }
}

TextureRewriter::Family TextureRewriter::familyOf(const TextureReference &texture) {
  Family family = {{&texture}, {}};
  std::set<const void *> seen = {&texture};
  const auto addUsersOf = [&](const TextureSite *site) {
    llvm::copy_if(texturesBySite_[site], std::back_inserter(family.members),
                  [&](const TextureReference *other) { return seen.insert(other).second; });
  };
  for (size_t next = 0; next < family.members.size();)
    for (const TextureSite *site : sitesOf(*family.members[next++])) {
      if (!seen.insert(site).second)
        continue;
      family.sites.push_back(site);
      addUsersOf(site);
      if (site->usesBaseType && seen.insert(nullptr).second)
        addUsersOf(nullptr);
    }
  return family;
}

std::string TextureRewriter::obstacleTo(const Family &family) const {
  const bool hasMacroBody = std::ranges::any_of(family.sites, &TextureSite::declaresInMacro);
  for (const TextureSite *site : family.sites) {
    if (!site->obstacle.empty())
      return site->obstacle;
    if (sourceKindOf(site->span.file) != SourceKind::CudaSource && isCompiledAsC(project_, *site))
      return fmt::format("'{}' is used from C", project_.files.text(site->span));
    if (site->isDeclaredByMacro && !hasMacroBody)
      return fmt::format("'{}' is declared by a macro that does not spell out its type", site->owner);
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
  const bool fitsConstantMemory = llvm::none_of(family.members, [](const TextureReference *member) {
    return llvm::any_of(llvm::make_pointee_range(member->units), fillsConstantMemory);
  });
  Fix fix;
  std::set<Edit> taken;

  for (const TextureSite *site : family.sites) {
    for (Edit edit : passedDeclarations_.contains(site) ? site->editsIfPassed : site->edits) {
      if (!fitsConstantMemory && edit.text.starts_with(kHandleStorage)) {
        edit.text.replace(0, kHandleStorage.size(), "__device__ ");
        fix.assume("its kernels can afford to load the handle from global memory, since constant memory is full");
      }
      if (taken.insert(edit).second)
        fix.edits.push_back(edit);
    }

    fix.assume(site->assumption);
  }
  for (const TextureReference *member : family.members) {
    if (member->isRead &&
        std::ranges::none_of(family.sites, [&](const TextureSite *site) { return mayBind(*site, *member); }))
      fix.assume("nothing outside these sources, such as PyCUDA or JCuda, binds it by name");
    if (isLookedUpByDriver(project_, *member, /*inLoneHeader=*/true))
      fix.assume("nothing uses the header that looks references up by name, which no source here includes");
    for (const Unit *unit : member->units) {
      const bool captures =
          hasReference(*unit, [](const Reference &each) { return each.name == "cudaStreamBeginCapture"; });
      if (!passing_.isPassed(*member) && captures)
        fix.assume("no bind happens while a graph is captured, or between its capture and its launch");
      if (!passing_.isPassed(*member) && unitsWithStreams_.contains(unit))
        fix.assume("no library gives it a non-blocking stream, and its kernels need not overlap across a bind");
      if (passing_.isPassed(*member) && (captures || spells(project_, *unit, "cudaStreamNonBlocking")))
        fix.assume("no graph or non-blocking stream still reads a binding after 2,048 different later ones");
    }
  }

  const std::string_view kind = texture.isSurface ? "surface" : "texture";
  fix.summary = texture.name.empty() ? fmt::format("use {} objects, through {}", kind, kHeader)
                : passing_.isPassed(texture)
                    ? fmt::format("pass '{}' to its kernels as a {} object, through {}", texture.name, kind, kHeader)
                    : fmt::format("keep a {} object in '{}', through {}", kind, texture.name, kHeader);

  return fix;
}

std::vector<Finding> TextureRewriter::withFixes(std::vector<Finding> findings) {
  if (textures_.empty())
    return findings;
  const SupportHeader header(project_, "rules/textures/assets/tex_compat.cuh");
  // A copy from before there were parameters has no use for them.
  const bool canPass = header.existing().empty() || indexOf(project_.files, header.existing()).mentions("passed");
  indexSites();
  for (const TextureReference &texture : textures_) {
    const auto declares = [&](const TextureSite *site) {
      return site->owner == texture.name && !site->editsIfPassed.empty();
    };
    const std::vector<const TextureSite *> &sites = sitesOf(texture);
    if (canPass && llvm::count_if(sites, declares) == 1 && obstacleTo(familyOf(texture)).empty() &&
        passing_.add(texture))
      passedDeclarations_.insert(*llvm::find_if(sites, declares));
  }
  for (const TextureReference &texture : textures_)
    llvm::append_range(sitesByTexture_[&texture], passing_.sitesOf(texture));
  indexSites();

  for (const Unit &unit : llvm::make_filter_range(project_.sources.units, launchesIntoStream))
    unitsWithStreams_.insert(&unit);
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
  const llvm::StringRef nonBlocking = "cudaStreamNonBlocking";
  const auto makesStreams = [&](Path file) {
    return isSourceFile(file) && indexOf(project_.files, file).mentions(nonBlocking);
  };
  header.supply(findings, {}, llvm::any_of(project_.inventory->files, makesStreams) ? nonBlocking : "");
  return findings;
}

} // namespace culift
