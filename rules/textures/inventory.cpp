#include "rules/textures/inventory.h"

#include "code/syntax_queries.h"
#include "text/lines.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

std::optional<Row> findRow(std::string_view table, std::string_view name) {
  const std::vector<Row> rows = findRows(table, name);
  return rows.empty() ? std::nullopt : std::optional(rows.front());
}

bool isTexture(const Variable &variable) {
  return variable.storage == Variable::Storage::Texture || variable.storage == Variable::Storage::Surface;
}

bool namesReferenceApi(const Reference &reference) {
  if (reference.kind != Reference::Kind::Name)
    return false;
  // "texture" and "surface" are common names for variables that a missing header declares.
  const std::optional<Row> type = findTextureType(reference.name);
  return findTextureCall(reference.name) || (type && ((*type)["role"] == "base" || reference.hasTemplateArguments));
}

bool isSameEntity(const TextureReference &known, const Variable &variable) {
  return std::ranges::any_of(known.declarations, [&](const Variable *other) {
    return other->name == variable.name &&
           (other->firstDeclaration == variable.firstDeclaration ||
            (other->isExtern != variable.isExtern && !other->isInternal && !variable.isInternal));
  });
}

void addUnit(TextureReference &texture, const Unit &unit) {
  if (texture.units.empty() || unit.condition.rank() < texture.condition.rank())
    texture.condition = unit.condition;
  if (llvm::is_contained(texture.units, &unit))
    return;
  texture.units.push_back(&unit);
  texture.files.insert(unit.file);
  for (const Include &include : unit.includes)
    if (!include.resolved.empty())
      texture.files.insert(include.resolved);
}

/// The innermost call of the toolkit that is handed `use`. Through a macro's parameter only the site is shared.
const Reference *callTaking(const Unit &unit, const Reference &use) {
  const Reference *direct = nullptr;
  const Reference *sameSite = nullptr;
  for (const Reference &call : unit.references) {
    const bool isFetch = call.name.starts_with("tex") || call.name.starts_with("surf");
    if (call.kind != Reference::Kind::Name || !call.isCall || !(isFetch || findTextureCall(call.name)))
      continue;
    if (call.call.contains(use.span) && (!direct || call.call.length < direct->call.length))
      direct = &call;
    else if (call.site.contains(use.site) && !call.site.contains(call.span))
      sameSite = &call;
  }
  return direct ? direct : sameSite;
}

class Collector {
public:
  explicit Collector(const Files &files) : files_(files) {}

  void add(const Unit &unit) {
    std::set<size_t> here;
    for (const Variable &variable : unit.variables)
      if (isTexture(variable))
        here.insert(declare(unit, variable));

    std::set<const Reference *> attributed;
    for (const size_t index : here)
      addUses(unit, textures_[index], attributed);
    for (const Reference &reference : unit.references)
      if (!attributed.contains(&reference) && namesReferenceApi(reference))
        addLooseUse(unit, reference, here);
  }

  std::vector<TextureReference> take() {
    // A header's helpers belong to the references of the units that do declare some.
    std::set<Span> covered;
    for (const TextureReference &texture : textures_)
      for (const RelatedPlace &use : texture.uses)
        if (!texture.name.empty())
          covered.insert(use.span);
    std::erase_if(textures_,
                  [&](const TextureReference &each) { return each.name.empty() && covered.contains(each.span); });
    for (TextureReference &texture : textures_)
      std::erase_if(texture.uses, [&](const RelatedPlace &use) { return use.span == texture.span; });
    return std::move(textures_);
  }

private:
  size_t declare(const Unit &unit, const Variable &variable) {
    auto known = std::ranges::find_if(textures_, [&](const auto &each) { return isSameEntity(each, variable); });
    if (known == textures_.end()) {
      known = textures_.emplace(textures_.end());
      known->name = variable.name;
      known->isSurface = variable.storage == Variable::Storage::Surface;
    }
    if (std::ranges::all_of(known->declarations, &Variable::isExtern))
      known->span = variable.nameSpan;
    known->declarations.push_back(&variable);
    known->uses.insert({variable.nameSpan, fmt::format("'{}' is declared here too", variable.name)});
    addUnit(*known, unit);
    return known - textures_.begin();
  }

  void addUses(const Unit &unit, TextureReference &texture, std::set<const Reference *> &attributed) const {
    for (const Reference &use : unit.references) {
      if (use.kind != Reference::Kind::Variable || lastName(use.name) != lastName(texture.name) ||
          !llvm::is_contained(llvm::map_range(texture.declarations, std::mem_fn(&Variable::firstDeclaration)),
                              use.declaration))
        continue;
      texture.isRead |= use.onDevice;
      if (const Reference *call = callTaking(unit, use)) {
        attributed.insert(call);
        addPlace(texture, *call, fmt::format("passed to '{}' here", call->name));
      } else {
        addPlace(texture, use, "used here");
      }
    }
  }

  /// A type, or a call that reaches its reference through a parameter or a pointer.
  void addLooseUse(const Unit &unit, const Reference &reference, const std::set<size_t> &here) {
    const std::string message = fmt::format("'{}' is used here", reference.name);
    for (const size_t index : here)
      for (const Variable *declaration : textures_[index].declarations)
        if (declaration->span.contains(reference.span) ||
            lineAround(files_, declaration->nameSpan).contains(reference.span))
          return;
    for (const size_t index : here)
      addPlace(textures_[index], reference, message);
    if (!here.empty())
      return;

    auto loose = std::ranges::find_if(textures_, [&](const TextureReference &each) {
      return each.name.empty() && each.span.file == reference.span.file;
    });
    if (loose == textures_.end()) {
      loose = textures_.emplace(textures_.end());
      loose->span = reference.span;
      loose->firstCall = reference.name;
      loose->isSurface = llvm::is_contained(
          {"surface", "surfaceReference", "cudaBindSurfaceToArray", "cudaGetSurfaceReference"}, reference.name);
    }
    addUnit(*loose, unit);
    addPlace(*loose, reference, message);
  }

  /// A use in a macro's body is shown there, and where the macro is used.
  void addPlace(TextureReference &texture, const Reference &use, const std::string &message) const {
    texture.uses.insert({use.span, message});
    if (use.site && lineAround(files_, use.site) != lineAround(files_, use.span) && !use.site.contains(use.span))
      texture.uses.insert({use.site, message + ", through a macro"});
  }

  const Files &files_;
  std::vector<TextureReference> textures_;
};

} // namespace

std::vector<TextureReference> textureReferences(const Project &project) {
  Collector collector(project.files);
  for (const Unit &unit : project.sources.units)
    collector.add(unit);
  return collector.take();
}

std::optional<Row> findTextureCall(std::string_view name) {
  return name.starts_with("cuda") ? findRow("texture-calls", name) : std::nullopt;
}

std::optional<Row> findTextureType(std::string_view name) {
  return name.starts_with("texture") || name.starts_with("surface") ? findRow("texture-types", name) : std::nullopt;
}

bool isTextureMode(const Reference &reference) {
  return reference.kind == Reference::Kind::Field && !reference.isUncertain &&
         findTextureType(std::string_view(reference.name).substr(0, reference.name.find("::")));
}

} // namespace culift
