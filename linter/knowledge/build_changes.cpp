#include "knowledge/build_changes.h"

#include "knowledge/table.h"

#include <llvm/Support/Regex.h>

namespace culift {

Version releaseThatBrought(std::string_view change) {
  return *findRows("build-changes", change).at(0).version("since");
}

bool isOfDeviceRuntime(std::string_view function) { return !findRows("device-runtime", function).empty(); }

std::optional<CcclLibrary> ccclLibraryOf(std::string_view header) {
  static const std::vector<std::pair<llvm::Regex, CcclLibrary>> patterns = [] {
    std::vector<std::pair<llvm::Regex, CcclLibrary>> rows;
    for (const Row &row : readTable("cccl-headers"))
      rows.emplace_back(llvm::Regex(row["pattern"]),
                        CcclLibrary{row["library"], row["moved"] == "yes", row["host"] == "yes"});
    return rows;
  }();
  for (const auto &[pattern, library] : patterns)
    if (pattern.match(header))
      return library;
  return std::nullopt;
}

} // namespace culift
