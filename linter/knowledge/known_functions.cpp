#include "knowledge/known_functions.h"

#include "knowledge/table.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

namespace culift {

Behaviour behaviourOf(std::string_view qualifiedName) {
  static const PatternTable table("known-functions");
  static llvm::StringMap<Behaviour> known;
  const auto [entry, isNew] = known.try_emplace(qualifiedName);
  if (const Row *row = isNew ? table.find(qualifiedName) : nullptr)
    entry->second = llvm::StringSwitch<Behaviour>((*row)["behaviour"])
                        .Case("computes", Behaviour::Computes)
                        .Case("cooperates", Behaviour::Cooperates)
                        .Case("inspects", Behaviour::Inspects)
                        .Case("launches", Behaviour::Launches)
                        .Default(Behaviour::ByValue);
  return entry->second;
}

} // namespace culift
