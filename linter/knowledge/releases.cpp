#include "knowledge/releases.h"

#include "knowledge/table.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift {

const std::vector<Release> &releases() {
  static const std::vector<Release> all = [] {
    std::vector<Release> rows;
    for (const Row &row : readTable("releases"))
      rows.push_back({*row.version("release"), row["target"] == "yes", row.number("default_architecture"),
                      row["driver"], row["compatible_driver"], row["oldest_gcc"], row["newest_gcc"],
                      row["oldest_clang"], row["newest_clang"], row.list("dialects"), row.number("cccl")});
    return rows;
  }();
  return all;
}

const Release *findRelease(Version version) {
  const auto found = std::ranges::find(releases(), version, &Release::version);
  return found == releases().end() ? nullptr : &*found;
}

Version asKnownRelease(Version version) { return std::min(version, releases().back().version); }

std::string Architecture::name() const { return fmt::format("sm_{}{}", number, suffix); }

const std::vector<Architecture> &architectures() {
  static const std::vector<Architecture> all = [] {
    std::vector<Architecture> rows;
    for (const Row &row : readTable("architectures"))
      rows.push_back({row.number("number"), row["suffix"], *row.version("first"), row.version("deprecated"),
                      row.version("removed"), row["tegra"] == "yes", row["family"], row.number("renamed"),
                      row["device_runtime"] != "no"});
    return rows;
  }();
  return all;
}

const Architecture *findArchitecture(int number, std::string_view suffix) {
  const auto found = std::ranges::find_if(
      architectures(), [&](const Architecture &each) { return each.number == number && each.suffix == suffix; });
  return found == architectures().end() ? nullptr : &*found;
}

std::vector<int> architecturesBuiltBy(Version toolkit) {
  std::vector<int> numbers;
  for (const Architecture &each : architectures())
    if (each.suffix.empty() && each.isBuiltBy(toolkit))
      numbers.push_back(each.number);
  return numbers;
}

Version releaseBeingLeft(const Settings &settings) {
  Version last = releases().front().version;
  for (const Release &release : releases())
    if (settings.from ? release.version <= *settings.from : release.version.major < settings.to.major)
      last = release.version;
  return last;
}

} // namespace culift
