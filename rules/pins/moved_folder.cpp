#include "builds/edit/build_text.h"
#include "knowledge/table.h"
#include "rules/pins/script_lines.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

bool mayNameFolder(llvm::StringRef text, const Row &row) {
  return llvm::all_of(row.list("needs"), [&](std::string_view word) { return text.contains(word); }) &&
         !matches(row["knows"], text);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Row &row : readTable("moved-folders")) {
    if (row.version("since") > project.settings.to)
      continue;
    for (const Path file : llvm::make_filter_range(project.inventory->files, isPythonOrCython)) {
      if (!mayNameFolder(project.files.text(file), row))
        continue;
      std::vector<RelatedPlace> places;
      for (const WrittenString &string : stringsOf(project.files, file))
        if (!llvm::is_contained(string.text, ' ') && matches(row["string"], string.text))
          places.push_back({string.span, "and here"});
      if (!places.empty())
        findings.push_back({.severity = Severity::Warning,
                            .span = places.front().span,
                            .subject = std::string(project.files.text(places.front().span)),
                            .message = fmt::format("as of CUDA {}, {}; look there too", row["since"], row["message"]),
                            .since = row.version("since"),
                            .related = {places.begin() + 1, places.end()}});
    }
  }
  return findings;
}

} // namespace

Rule movedFolder() { return {check}; }

} // namespace culift::rules
