#pragma once

#include "rules/textures/inventory.h"
#include "rules/textures/sites.h"

namespace culift {

/// Hands texture objects to kernels, and on to their helpers, as a first parameter. The parameter has the variable's
/// name and hides it, so no fetch changes. A launch then takes the binding of its moment, as it did with references.
class TexturePassing {
public:
  explicit TexturePassing(const Project &project) : project_(project) {}

  /// False, and nothing changes, unless every use of the texture and of the functions that lead to it is in sight.
  bool add(const TextureReference &texture);
  bool isPassed(const TextureReference &texture) const { return places_.contains(&texture); }
  /// Once all textures are added. Those that go to one function share the site.
  std::vector<const TextureSite *> sitesOf(const TextureReference &texture);

private:
  struct Place {
    Span span; ///< Behind the opening parenthesis, with a `void` that stands there.
    enum class Kind { Parameter, HostArgument, DeviceArgument } kind = Kind::Parameter;
    bool hasMore = false;
    auto operator<=>(const Place &) const = default;
  };
  class Tracer;

  const Project &project_;
  std::map<const TextureReference *, std::set<Place>> places_;
  std::map<Place, std::vector<std::string>> names_;
  std::map<Place, TextureSite> sites_;
};

} // namespace culift
