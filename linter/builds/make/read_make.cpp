#include "builds/make/read_make.h"

#include "builds/command/programs.h"
#include "builds/make/make_build.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {

namespace {

/// About ten seconds.
constexpr size_t kMostWorkOfProject = size_t{3} << 29;

bool hasStandardName(Path file) {
  return file.name() == "Makefile" || file.name() == "makefile" || file.name() == "GNUmakefile";
}

/// Makefile.cuda, makefile_gpu or cuda.makefile, but no template, backup or file for another platform.
bool hasVariantName(Path file) {
  const std::string name = llvm::StringRef(file.name()).lower();
  if (!name.starts_with("makefile") && !name.starts_with("gnumakefile") && !name.ends_with(".makefile"))
    return false;
  return !name.ends_with('~') && !namesOtherPlatform(name) &&
         !llvm::is_contained<std::string_view>(
             {".in",     ".am",       ".bak",   ".bkp", ".backup", ".save", ".orig", ".old", ".rej", ".swp", ".example",
              ".sample", ".template", ".cmake", ".md",  ".txt",    ".html", ".pl",   ".PL",  ".py",  ".vc",  ".nmake"},
             file.extension());
}

/// A .mk file is a fragment, unless no makefile lies at or above it: then it can only be meant for `make -f`.
bool standsAlone(const BuildContext &context, Path file) {
  return isOneOf(file.extension(), {".mk", ".make"}) && !namesOtherPlatform(file.name()) &&
         llvm::StringRef(context.files.text(file)).contains_insensitive("nvcc") &&
         llvm::none_of(context.inventory.files, [&](Path other) {
           return (hasStandardName(other) || other.name() == "CMakeLists.txt") && file.isWithin(other.parent());
         });
}

std::vector<Path> topMakefiles(const BuildContext &context) {
  std::vector<Path> files;
  for (const Path file : context.inventory.files)
    if ((hasStandardName(file) || hasVariantName(file) || standsAlone(context, file)) &&
        !context.files.text(file).starts_with("# CMAKE generated file"))
      files.push_back(file);
  std::ranges::stable_sort(files, {},
                           [](Path file) { return std::pair(!hasStandardName(file), llvm::count(file.str(), '/')); });
  return files;
}

/// What cannot be read in a build without CUDA is of no interest.
bool concernsCuda(const BuildContext &context, Path makefile, const Reading &reading) {
  if (llvm::any_of(reading.commands, [](const Command &command) { return runsNvcc(command.words); }))
    return true;
  const Path folder = makefile.parent();
  return llvm::StringRef(context.files.text(makefile)).contains_insensitive("nvcc") ||
         llvm::any_of(context.inventory.files,
                      [&](Path file) { return file.str().ends_with(".cu") && file.isWithin(folder); });
}

make::Invocation invocationOf(Path makefile) { return {.directory = makefile.parent(), .makefiles = {makefile}}; }

} // namespace

Reading readMake(const BuildContext &context) {
  make::Makefiles makefiles(context.files);
  std::map<Path, Reading> readings;
  std::set<Path> included;
  std::map<Path, std::set<std::string>> explored;
  make::MakeBuild::Shared shared;
  Reading all;
  for (const Path file : topMakefiles(context)) {
    if (included.contains(file) || context.focus.leavesOut(file))
      continue;
    if (shared.work > kMostWorkOfProject) {
      all.gaps.push_back({Span::whole(file),
                          "this makefile was not read, since the others took all the work that one run allows", false,
                          "some makefiles were not read, since the others took all the work that one run allows; check "
                          "their folders on their own"});
      continue;
    }
    make::MakeBuild build(context, makefiles, file, &shared);
    // Makefiles for packaging and examples start the main build again, whose switches are known by now.
    for (const auto &[outer, invocations] : explored)
      if (readings.contains(outer) && hasStandardName(outer) && file.parent() != outer.parent() &&
          file.isWithin(outer.parent()))
        build.leaveAlone(invocations);
    Reading reading = build.exploreFrom(invocationOf(file));
    explored[file] = build.explored();
    if (build.hasSpared())
      reading.gaps.push_back({Span::whole(file), "to save time, not every switch and goal of this makefile was tried",
                              false, "to save time, not every switch and goal of some makefiles was tried"});
    if (!reading.gaps.empty() && !concernsCuda(context, file, reading))
      reading.gaps.clear();
    llvm::copy_if(reading.filesRead[file], std::inserter(included, included.end()),
                  [&](Path each) { return each != file; });
    // A makefile that this one starts is no top after all, unless it starts this one in turn.
    for (const Path inner : build.subMakefiles())
      if (!file.isWithin(inner.parent()))
        readings.erase(inner);
    readings[file] = std::move(reading);
  }
  const auto isFragment = [&](Path file) { return !hasStandardName(file) && makefiles.mayInclude(file); };
  const bool reachesNvcc = llvm::any_of(readings, [&](const auto &each) {
    return !isFragment(each.first) &&
           llvm::any_of(each.second.commands, [](const Command &command) { return runsNvcc(command.words); });
  });
  for (auto &[file, reading] : readings) {
    if (isFragment(file)) {
      if (reachesNvcc || included.contains(file))
        continue;
      // The way to nvcc was not found, and may lead here. What its includer would have set is unknown.
      reading = {.commands = std::move(reading.commands), .filesRead = std::move(reading.filesRead)};
      for (Command &command : reading.commands)
        command.condition.speculative = true;
    }
    all.append(std::move(reading));
  }
  return all;
}

Reading readMakefile(const BuildContext &context, Path file, std::function<TracedText(const TracedText &)> preprocess,
                     size_t &work) {
  make::Makefiles makefiles(context.files, std::move(preprocess));
  make::MakeBuild build(context, makefiles, file);
  Reading reading = build.exploreFrom(invocationOf(file));
  work += build.work();
  return reading;
}

} // namespace culift
