#include "builds/target_machine.h"

#include "knowledge/libraries.h"
#include "knowledge/releases.h"
#include "knowledge/table.h"

#include <cstdlib>

#include <fnmatch.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {

namespace {

constexpr size_t kMostMatches = 100'000;

Presence presenceInToolkit(Version toolkit, llvm::StringRef path) {
  static const std::vector<Row> layout = readTable("toolkit-layout");
  for (const Row &row : layout) {
    const std::optional<Version> first = row.version("first"), removed = row.version("removed");
    const bool isThere = first && *first <= toolkit && !(removed && *removed <= toolkit);
    if (!isThere && (path.str() + "/").starts_with(std::string(row["path"]) + "/"))
      return Presence::Missing;
    if (path == llvm::StringRef(row["path"]))
      return row["kind"] == "file" ? Presence::File : Presence::Folder;
  }
  return path.empty() ? Presence::Folder : Presence::Unknown;
}

Presence presenceInSystem(Version toolkit, Path path) {
  llvm::StringRef rest = path.str();
  if (rest.consume_front(kToolkitFolder)) {
    const auto [suffix, inside] = rest.split('/');
    const bool isTarget =
        suffix.empty() || suffix == "-" + toolkit.str() || suffix == "-" + std::to_string(toolkit.major);
    return isTarget ? presenceInToolkit(toolkit, inside) : Presence::Missing;
  }
  if (path.name() == "nvcc" || rest.starts_with("/opt/cuda"))
    return Presence::Missing;
  return rest == "/" || rest == "/usr" || rest == "/usr/local" ? Presence::Folder : Presence::Unknown;
}

/// The names in a folder that match one part of a pattern.
std::optional<std::vector<std::string>> matchesIn(const BuildContext &context, Path folder, llvm::StringRef part) {
  std::vector<std::string> names;
  if (!isOfSystem(context, folder))
    for (const Path entry : context.files.list(folder))
      names.emplace_back(entry.name());
  else if (folder == Path(kToolkitFolder).parent() && part.starts_with("cuda"))
    names = {"cuda", "cuda-" + context.settings.to.str()};
  else if (presenceOf(context, folder) != Presence::Missing)
    return std::nullopt;
  std::erase_if(names, [&](const std::string &name) {
    return (name.starts_with('.') && !part.starts_with(".")) || !matchesWildcard(part, name);
  });
  return names;
}

} // namespace

bool isOfSystem(const BuildContext &context, Path path) {
  const llvm::StringRef top = llvm::StringRef(path.str()).drop_front().split('/').first;
  return !path.isWithin(context.settings.root) &&
         llvm::is_contained<llvm::StringRef>(
             {"", "bin", "dev", "etc", "lib", "lib64", "opt", "proc", "sbin", "sys", "usr", "var"}, top);
}

Presence presenceOf(const BuildContext &context, Path path) {
  if (isOfSystem(context, path))
    return presenceInSystem(context.settings.to, path);
  return context.files.isFile(path)     ? Presence::File
         : context.files.isFolder(path) ? Presence::Folder
                                        : Presence::Missing;
}

bool hasWildcard(std::string_view text) {
  const size_t at = text.find_first_of("*?[");
  return at != std::string_view::npos && (text[at] != '[' || text.find_first_of("]*?", at) != std::string_view::npos);
}

bool matchesWildcard(std::string_view pattern, std::string_view text) {
  return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), 0) == 0;
}

std::optional<Words> glob(const BuildContext &context, Path directory, const TracedText &pattern) {
  if (!pattern.isKnown())
    return std::nullopt;
  std::vector<std::string> paths = {""};
  size_t work = 0;
  for (llvm::StringRef rest = pattern.str(); !rest.empty() && !paths.empty();) {
    const llvm::StringRef part = rest.split('/').first;
    const std::string slash = part.size() < rest.size() ? "/" : "";
    rest = rest.drop_front(part.size() + slash.size());
    std::vector<std::string> longer;
    for (const std::string &path : paths) {
      const auto names = hasWildcard(part) ? matchesIn(context, directory / path, part) : std::vector{part.str()};
      work += names ? names->size() : 0;
      if (!names || work > kMostMatches)
        return std::nullopt;
      for (const std::string &name : *names)
        longer.push_back(path + name + slash);
    }
    paths = std::move(longer);
  }
  Words matches;
  for (const std::string &path : paths) {
    const Presence presence = presenceOf(context, directory / path);
    if (presence == Presence::Unknown)
      return std::nullopt;
    if (!path.empty() && (presence == Presence::Folder || (presence == Presence::File && !path.ends_with('/'))))
      matches.push_back(path == pattern.str() ? pattern : TracedText(path, pattern.origin()));
  }
  return matches;
}

Words expandWildcards(const BuildContext &context, Path directory, Words words) {
  Words result;
  for (TracedText &word : words) {
    const std::optional<Words> matches = hasWildcard(word.str()) ? glob(context, directory, word) : std::nullopt;
    if (matches && !matches->empty())
      llvm::append_range(result, *matches);
    else
      result.push_back(std::move(word));
  }
  return result;
}

std::optional<TracedText> findInEnvironment(const BuildContext &context, const Environment &exported,
                                            std::string_view name) {
  if (const auto found = exported.find(name); found != exported.end())
    return found->second;
  if (name == "PATH")
    return TracedText(std::string(kToolkitFolder) + "/bin:/usr/bin:/bin");
  const std::optional<std::string> value = context.caller ? context.caller->find(name) : std::nullopt;
  return value ? std::optional(TracedText(*value)) : std::nullopt;
}

const Row *findToolkitLibrary(std::string_view linkName) {
  llvm::StringRef name = linkName;
  static const std::vector<Row> rows = readTable("cmake-libraries");
  name.consume_back("_static");
  const auto found = llvm::find_if(rows, [&](const Row &row) { return row["name"] == std::string_view(name); });
  return found == rows.end() ? nullptr : &*found;
}

Truth toolkitHasLibrary(Version toolkit, std::string_view name) {
  const Row *row = findToolkitLibrary(name);
  if (!row)
    return std::nullopt;
  return row->version("first").value_or(Version()) <= toolkit && !findRemovedLibrary(name, toolkit);
}

Truth buildsArchitectures(Version toolkit, const TracedText &flags) {
  static const llvm::Regex pattern("(sm|compute)_([0-9]+)([af]?)");
  Truth builds;
  llvm::SmallVector<llvm::StringRef> groups;
  for (llvm::StringRef rest = flags.str(); pattern.match(rest, &groups);
       rest = rest.substr(groups[0].end() - rest.begin())) {
    const Architecture *named = findArchitecture(integerOf(groups[2]).value_or(0), groups[3]);
    builds = builds.value_or(true) && named && named->isBuiltBy(toolkit);
  }
  return builds;
}

} // namespace culift
