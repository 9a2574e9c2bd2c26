#include "knowledge/binary_interface.h"
#include "rules/prebuilt/binary_faults.h"
#include "rules/rule.h"
#include "text/name_list.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// A copy that the loader would find through the file's run path, or that the project keeps for it.
Path copyOf(const std::string &soname, const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  std::vector<Path> folders;
  for (llvm::StringRef folder : object.runPaths) {
    if (folder.consume_front("$ORIGIN") || folder.consume_front("${ORIGIN}"))
      folders.push_back(use.file.parent() / folder.ltrim('/'));
    else if (folder.starts_with("/"))
      folders.emplace_back(folder);
  }
  if (use.file.isWithin(project.settings.root))
    folders.push_back(use.file.parent());
  if (use.link)
    for (const SearchFolder &search : use.link->step->libraryFolders)
      if (!search.folder.empty() && search.folder.isWithin(project.settings.root))
        folders.push_back(search.folder);
  const auto found = std::ranges::find_if(folders, [&](Path folder) { return project.files.isFile(folder / soname); });
  return found == folders.end() ? Path() : *found / soname;
}

std::optional<Fault> examine(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  const Version target = project.settings.to;
  std::vector<std::string> missing;
  std::vector<std::string> borrowed;
  Path lender;
  for (const std::string &soname : object.neededLibraries) {
    const std::optional<Lifetime> lifetime = lifetimeOfSoname(soname);
    if (!lifetime || !lifetime->isMissingFrom(target))
      continue;
    if (const Path copy = copyOf(soname, project, use, object); copy.empty()) {
      missing.push_back(soname);
    } else if (!copy.isWithin(project.settings.root)) {
      borrowed.push_back(soname);
      lender = copy.parent();
    }
  }
  const std::vector<std::string> &names = missing.empty() ? borrowed : missing;
  if (names.empty())
    return std::nullopt;
  const Lifetime lifetime = *lifetimeOfSoname(names.front());
  return Fault{missing.empty() ? Severity::Warning : Severity::Error, names.front(),
               fmt::format("needs {}, which CUDA {} does not have{}", listOfNames(names), target.str(),
                           missing.empty() ? fmt::format(", so it loads only while {} is kept", lender.shown()) : ""),
               lifetime.isGoneBy(target) ? lifetime.goneIn : std::nullopt};
}

} // namespace

Rule staleDependency() {
  return {[](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
