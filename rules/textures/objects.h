#pragma once

#include "rules/textures/inventory.h"
#include "rules/textures/sites.h"

#include "rules/textures/passing.h"
#include <map>
#include <vector>

namespace culift {

/// Turns references into the objects of tex_compat.cuh. The variable keeps its name and carries its element type, so
/// no fetch changes. It reaches kernels as a parameter where it can, and else lies in constant memory.
class TextureRewriter {
public:
  TextureRewriter(const Project &project, const std::vector<TextureReference> &textures)
      : project_(project), textures_(textures), passing_(project) {}

  /// Gives each finding its fix, or the reason why there is none. They are in the order of the textures.
  std::vector<Finding> withFixes(std::vector<Finding> findings);

private:
  /// References that share a typedef, a helper or a macro can only change together.
  struct Family {
    std::vector<const TextureReference *> members;
    std::vector<const TextureSite *> sites;
  };

  const std::vector<TextureSite> &sitesIn(Path file);
  const std::vector<const TextureSite *> &sitesOf(const TextureReference &texture);
  void indexSites();
  Family familyOf(const TextureReference &texture);
  std::string obstacleTo(const Family &family) const;
  Fix fixFor(const Family &family, const TextureReference &texture) const;

  const Project &project_;
  const std::vector<TextureReference> &textures_;
  std::map<Path, std::vector<TextureSite>> sites_;
  TexturePassing passing_;
  std::map<const TextureReference *, std::vector<const TextureSite *>> sitesByTexture_;
  /// Under null, the references that use a base type.
  std::map<const TextureSite *, std::vector<const TextureReference *>> texturesBySite_;
  std::set<const TextureSite *> passedDeclarations_;
  std::set<const Unit *> unitsWithStreams_;
};

} // namespace culift
