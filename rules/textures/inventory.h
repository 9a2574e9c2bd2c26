#pragma once

#include "knowledge/table.h"
#include "model/source_facts.h"
#include "rules/rule.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace culift {

/// A texture or surface reference, as all units together see it. One without a name stands for a file that uses the
/// reference API in a unit that declares none.
struct TextureReference {
  std::string name;      ///< Qualified.
  std::string firstCall; ///< Without a name: the call or the type at `span`.
  Span span;
  bool isSurface = false;
  bool isRead = false; ///< By device code.
  Condition condition;
  std::vector<const Variable *> declarations;
  std::vector<const Unit *> units;
  std::set<Path> files; ///< All that those units read from the project.
  std::set<RelatedPlace> uses;
};

std::vector<TextureReference> textureReferences(const Project &project);

/// The rows of texture-calls.tsv and texture-types.tsv.
std::optional<Row> findTextureCall(std::string_view name);
std::optional<Row> findTextureType(std::string_view name);
/// Whether this is a field of a reference, such as filterMode.
bool isTextureMode(const Reference &reference);

} // namespace culift
