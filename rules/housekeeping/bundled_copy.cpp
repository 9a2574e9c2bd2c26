#include "knowledge/api.h"
#include "knowledge/table.h"
#include "rules/rule.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift::rules {
namespace {

constexpr std::string_view kName = "bundled-copy";

struct Copy {
  Path path; ///< A folder or a file.
  const Row *row = nullptr;
};

bool isMarker(const Files &files, const Row &row, Path file) {
  return files.isFile(file) && llvm::StringRef(files.text(file)).contains(row["text"]);
}

/// The outermost copy that holds the file: old releases of Thrust have a CUB of their own inside.
std::optional<Copy> copyHolding(const Project &project, const std::vector<Row> &kinds, Path file) {
  std::optional<Copy> found;
  for (Path path = file; path != project.settings.root && path.isWithin(project.settings.root); path = path.parent())
    for (const Row &row : kinds) {
      const auto marks = [&](std::string_view name) {
        return row["folder"].empty() ? path.name() == name && isMarker(project.files, row, path)
                                     : path.name() == row["folder"] && isMarker(project.files, row, path / name);
      };
      if (std::ranges::any_of(row.list("files"), marks))
        found = {path, &row};
    }
  return found;
}

bool overlaps(const Edit &a, const Edit &b) {
  return a != b && a.span.file == b.span.file && a.span.offset < b.span.end() && b.span.offset < a.span.end();
}

/// All fixes that fit together. One that is left out comes up again when the result is checked.
std::optional<Fix> joinedFix(const std::vector<Finding> &places) {
  Fix joined{.assumptions = {"the copy will not be replaced"}};
  std::vector<Edit> &edits = joined.edits;
  size_t count = 0;
  for (const Finding &place : places) {
    const auto clashes = [&](const Edit &edit) {
      return std::ranges::any_of(edits, [&](const Edit &other) { return overlaps(edit, other); });
    };
    if (!place.fix || place.severity == Severity::Note || std::ranges::any_of(place.fix->edits, clashes))
      continue;
    ++count;
    for (const std::string &assumption : place.fix->assumptions)
      joined.assume(assumption);
    for (const Edit &edit : place.fix->edits)
      if (!llvm::is_contained(edits, edit))
        edits.push_back(edit);
  }
  if (edits.empty())
    return std::nullopt;
  joined.summary = fmt::format("repair {} of {} in the copy itself", count, places.size());
  return joined;
}

Finding gather(const Project &project, const Copy &copy, std::vector<Finding> places) {
  std::ranges::sort(places, {}, [](const Finding &each) {
    return std::tuple(-static_cast<int>(each.severity), !each.when.isDefault(), each.span, each.subject);
  });
  const Finding &worst = places.front();
  Finding finding = {.severity = worst.severity,
                     .span = worst.span,
                     .subject = copy.path.relativeTo(project.settings.root),
                     .message =
                         fmt::format("{} is an old copy of {}, with {} {} for CUDA {}; {}", copy.path.shown(),
                                     (*copy.row)["title"], places.size(), places.size() == 1 ? "problem" : "problems",
                                     project.settings.to.str(), (*copy.row)["advice"]),
                     .since = worst.since,
                     .when = worst.when,
                     .fix = joinedFix(places),
                     .rule = std::string(kName)};
  std::set<RelatedPlace> related;
  for (const Finding &place : places) {
    related.insert({place.span, place.message});
    related.insert(place.related.begin(), place.related.end());
  }
  finding.related.assign(related.begin(), related.end());
  return finding;
}

/// Only what is wrong with the code goes away with the copy; a gap in reading it or a build file beside it does not.
bool concernsCode(const Finding &finding) {
  const std::string_view extension = finding.span.file.extension();
  return finding.since && finding.span.hasLine() &&
         llvm::is_contained({".h", ".hpp", ".cuh", ".inl", ".cu"}, llvm::StringRef(extension));
}

/// The copy has its own declaration of such a name, whatever the toolkit does with it.
bool isOwnName(const Copy &copy, const Finding &finding) {
  const std::optional<Api> api = findApi(finding.subject);
  return api && llvm::is_contained(copy.row->list("libraries"), api->library);
}

void regroup(const Project &project, std::vector<Finding> &findings) {
  const std::vector<Row> kinds = readTable("bundled");
  std::map<Path, std::optional<Copy>> copyOfFile;
  std::map<Path, std::pair<Copy, std::vector<Finding>>> copies;
  std::erase_if(findings, [&](const Finding &finding) {
    if (!concernsCode(finding))
      return false;
    const auto [entry, isNew] = copyOfFile.try_emplace(finding.span.file);
    if (isNew)
      entry->second = copyHolding(project, kinds, finding.span.file);
    if (const std::optional<Copy> &copy = entry->second; copy && !isOwnName(*copy, finding))
      copies.try_emplace(copy->path, *copy, std::vector<Finding>()).first->second.second.push_back(finding);
    return entry->second.has_value();
  });
  for (auto &[path, copy] : copies)
    findings.push_back(gather(project, copy.first, std::move(copy.second)));
}

} // namespace

Rule bundledCopy() { return {.regroup = regroup}; }

} // namespace culift::rules
