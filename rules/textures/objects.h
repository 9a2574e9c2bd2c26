#pragma once

#include "rules/textures/inventory.h"
#include "rules/textures/sites.h"

#include <map>
#include <vector>

namespace culift {

/// Turns references into the objects of tex_compat.cuh. The variable keeps its name and carries its element type, so
/// no fetch and no kernel's signature changes.
class TextureRewriter {
public:
  TextureRewriter(const Project &project, const std::vector<TextureReference> &textures)
      : project_(project), textures_(textures) {}

  /// Gives each finding its fix, or the reason why there is none. They are in the order of the textures.
  std::vector<Finding> withFixes(std::vector<Finding> findings);

private:
  /// References that share a typedef, a helper or a macro can only change together.
  struct Family {
    std::vector<const TextureReference *> members;
    std::vector<const TextureSite *> sites;
  };

  const std::vector<TextureSite> &sitesIn(Path file);
  std::vector<const TextureSite *> sitesOf(const TextureReference &texture);
  Family familyOf(const TextureReference &texture);
  std::string obstacleTo(const Family &family) const;
  Fix fixFor(const Family &family, const TextureReference &texture) const;

  const Project &project_;
  const std::vector<TextureReference> &textures_;
  std::map<Path, std::vector<TextureSite>> sites_;
};

} // namespace culift
