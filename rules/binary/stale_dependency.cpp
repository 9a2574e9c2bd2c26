#include "knowledge/binary_interface.h"
#include "rules/analysis/binary_faults.h"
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
  return {{.name = "stale-dependency",
           .summary = "A shared library or program needs a shared library of another CUDA release.",
           .why = "A file linked with `libcudart.so.11.0` or `libcublas.so.11` asks for that very name. The new "
                  "toolkit has no such file, so the link fails, or the program does not start. A link from the old "
                  "name to the new library does not help, since the symbols carry the version too.\n\n"
                  "A library with the static runtime inside, which is nvcc's default, needs nothing. Neither does one "
                  "whose old dependency is kept in the project. One that finds it through its run path in an old "
                  "toolkit is a warning.",
           .language = "sh",
           .before = "c++ -o app main.cpp -Lvendor -lsum\n",
           .after = "nvcc -arch=sm_90 -shared -Xcompiler -fPIC -o vendor/libsum.so sum.cu\n"
                    "c++ -o app main.cpp -Lvendor -lsum\n"},
          [](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
