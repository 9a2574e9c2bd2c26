#include "knowledge/watched_names.h"

#include "knowledge/table.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

constexpr auto kTables = std::to_array<std::string_view>({"api", "behaviour-changes", "signatures", "watched"});
/// Any of their names may need a header that is no longer included along with another.
constexpr auto kNamespaces = std::to_array<std::string_view>({"cub", "thrust"});

} // namespace

bool isWatchedNamespace(std::string_view word) { return std::ranges::find(kNamespaces, word) != kNamespaces.end(); }

bool isWatchedName(std::string_view qualifiedName) {
  if (const size_t colons = qualifiedName.find("::");
      colons != std::string_view::npos && isWatchedNamespace(qualifiedName.substr(0, colons)))
    return true;
  return std::ranges::any_of(kTables, [&](std::string_view table) { return !findRows(table, qualifiedName).empty(); });
}

bool isWatchedWord(std::string_view identifier) {
  // Built on the first call, so a run that reads no source never pays for it.
  static const llvm::DenseSet<llvm::StringRef> words = [] {
    llvm::DenseSet<llvm::StringRef> all;
    for (const std::string_view table : kTables)
      for (const Row &row : readTable(table)) {
        const std::string_view name = row["name"];
        all.insert(name.substr(name.rfind(':') + 1));
      }
    return all;
  }();
  return isWatchedNamespace(identifier) || words.contains(identifier);
}

} // namespace culift
