#include "knowledge/build_changes.h"

#include "knowledge/table.h"
#include "text/matches.h"

namespace culift {

Version releaseThatBrought(std::string_view change) {
  return *findRows("build-changes", change).at(0).version("since");
}

bool isOfDeviceRuntime(std::string_view function) { return !findRows("device-runtime", function).empty(); }

std::optional<CcclLibrary> ccclLibraryOf(std::string_view header) {
  static const std::vector<Row> rows = readTable("cccl-headers");
  for (const Row &row : rows)
    if (matches(row["pattern"], header))
      return CcclLibrary{row["library"], row["moved"] == "yes", row["host"] == "yes"};
  return std::nullopt;
}

} // namespace culift
