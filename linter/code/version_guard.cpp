#include "code/version_guard.h"

#include "knowledge/releases.h"
#include "knowledge/table.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace culift {

bool needsGuard(const Settings &settings, std::optional<Version> since) {
  const Version oldestTarget = std::ranges::find_if(releases(), &Release::isTarget)->version;
  return since && settings.from.value_or(oldestTarget) < *since;
}

std::string VersionTest::atLeast() const { return fmt::format("{} >= {}", macro, value); }

std::string VersionTest::below() const { return fmt::format("{} < {}", macro, value); }

std::optional<VersionTest> versionTest(std::string_view library, Version release) {
  const std::vector<Row> rows = findRows("api-libraries", library);
  if (rows.empty())
    return std::nullopt;
  const Row &row = rows.front();
  VersionTest test = {row["version_macro"], row["header"]};
  if (row["scale"] == "cuda")
    test.value = release.macroValue();
  else if (const Release *known = findRelease(release); known && row["scale"] == "cccl")
    test.value = known->ccclVersion / 100 * 100;
  else
    for (const std::string_view entry : row.list("scale"))
      if (const auto [name, value] = llvm::StringRef(entry).split('='); name == release.str())
        value.getAsInteger(10, test.value);
  return test.value == 0 ? std::nullopt : std::optional(test);
}

std::string eitherVersion(const VersionTest &test, std::string_view current, std::string_view old) {
  return fmt::format("#if {}\n{}#else\n{}#endif\n", test.atLeast(), current, old);
}

} // namespace culift
