#include "rules/pins/old_strings.h"

#include "knowledge/table.h"
#include "rules/pins/release_tests.h"
#include "text/matches.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::vector<RelatedPlace> placesIn(const Project &project, Path file, const Row &row) {
  const llvm::StringRef text = project.files.text(file);
  if (!llvm::all_of(row.list("needs"), [&](std::string_view word) { return text.contains(word); }) ||
      matches(row["knows"], text))
    return {};
  const ReleaseTests tests(project.files, file);
  std::vector<RelatedPlace> places;
  WrittenString last;
  for (const WrittenString &string : stringsOf(project.files, file)) {
    // A path may be joined from its parts.
    const std::string joined =
        last.line == string.line && last.text == "nvidia" ? last.text + "/" + string.text : string.text;
    if (!llvm::is_contained(joined, ' ') && matches(row["string"], joined) &&
        tests.isReached(*string.line, project.settings.to) != false)
      places.push_back({string.span, "and here"});
    last = string;
  }
  return places;
}

} // namespace

std::vector<Finding> findOldStrings(const Project &project, std::string_view rule) {
  std::vector<Finding> findings;
  for (const Row &row : readTable("old-strings")) {
    if (row["rule"] != rule || row.version("since") > project.settings.to)
      continue;
    for (const Path file : llvm::make_filter_range(project.inventory->files, isPythonOrCython))
      if (const std::vector<RelatedPlace> places = placesIn(project, file, row); !places.empty())
        findings.push_back({.severity = Severity::Warning,
                            .span = places.front().span,
                            .subject = std::string(project.files.text(places.front().span)),
                            .message = fmt::format("as of CUDA {}, {}", row["since"], row["message"]),
                            .since = row.version("since"),
                            .related = {places.begin() + 1, places.end()}});
  }
  return findings;
}

} // namespace culift::rules
