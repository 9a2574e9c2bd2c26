#include "knowledge/watched_names.h"

#include "knowledge/table.h"

#include <llvm/ADT/StringSet.h>

namespace culift {

bool isWatchedName(std::string_view qualifiedName) { return !findRows("watched", qualifiedName).empty(); }

bool isWatchedWord(std::string_view identifier) {
  static const llvm::StringSet<> words = [] {
    llvm::StringSet<> all;
    for (const Row &row : readTable("watched"))
      all.insert(row["name"].substr(row["name"].rfind(':') + 1));
    return all;
  }();
  return words.contains(identifier);
}

} // namespace culift
