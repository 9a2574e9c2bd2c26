#include "knowledge/libraries.h"

#include "knowledge/table.h"

#include <llvm/Support/Regex.h>

namespace culift {

std::optional<RemovedLibrary> findRemovedLibrary(std::string_view linkName, Version toolkit) {
  static const std::vector<Row> rows = readTable("libraries");
  for (const Row &row : rows) {
    const std::string_view name = row["name"];
    if (!linkName.starts_with(name) || toolkit < *row.version("removed"))
      continue;
    if (llvm::Regex("^(_static|_x86_64|_i386|32|64)?(_1|D)?$").match(linkName.substr(name.size())))
      return RemovedLibrary{
          name,          *row.version("removed"), row.list("headers"), row.list("successors"), row["cmake_successor"],
          row["advice"], row["assumption"]};
  }
  return std::nullopt;
}

} // namespace culift
