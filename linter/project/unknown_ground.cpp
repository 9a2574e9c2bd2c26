#include "project/unknown_ground.h"

#include "builds/read_build.h"
#include "builds/switches.h"
#include "knowledge/api.h"
#include "knowledge/releases.h"
#include "model/file_kinds.h"
#include "program/unit_headers.h"
#include "project/git_index.h"
#include "text/lines.h"
#include "text/matches.h"
#include <llvm/ADT/SetOperations.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

std::set<Path> buildFilesMatching(const Files &files, const BuildFacts &build, llvm::StringRef word,
                                  std::string_view pattern) {
  std::set<Path> seen, matching;
  for (const std::set<Path> &read : llvm::make_second_range(build.filesRead))
    for (const Path file : read)
      for (const llvm::StringRef line : llvm::split(seen.insert(file).second ? files.text(file) : "", '\n'))
        if (line.contains_insensitive(word) && !line.ltrim().starts_with("#") && matches(pattern, line.lower()))
          matching.insert(file);
  return matching;
}

/// The builds that read one of `testing`. Of the many examples that share their files, the nearest stand for all.
std::set<Path> versionedBuildsNear(const Files &files, const BuildFacts &build, const std::set<Path> &testing,
                                   const std::vector<Unit *> &units) {
  constexpr size_t kMostAlike = 3;
  std::set<std::string_view> stems;
  for (const Unit *unit : units)
    stems.insert(llvm::sys::path::stem(unit->file.str()));
  std::set<Path> telling = testing, seen;
  for (const std::set<Path> &read : llvm::make_second_range(build.filesRead))
    for (const Path file : read)
      if (seen.insert(file).second &&
          llvm::any_of(stems, [&](std::string_view stem) { return llvm::StringRef(files.text(file)).contains(stem); }))
        telling.insert(file);
  std::map<std::set<Path>, size_t> alike;
  std::set<Path> tops;
  for (const auto &[top, read] : build.filesRead)
    if (llvm::set_intersects(read, testing))
      if (llvm::any_of(units, [&](const Unit *unit) { return unit->file.isWithin(top.parent()); }) ||
          ++alike[llvm::set_intersection(read, telling)] <= kMostAlike)
        tops.insert(top);
  return tops;
}

/// Asks the build files themselves: what they compile for a release that still had the name, and not for the target.
void doubtModulesOfOlderToolkits(const Settings &settings, const Files &files, const Inventory &inventory,
                                 const BuildFacts &build, SourceFacts &sources) {
  std::map<Version, std::vector<Unit *>> suspects;
  for (Unit &unit : sources.units)
    for (const Reference &reference : unit.steps.empty() && !unit.condition.speculative
                                          ? std::span<const Reference>(unit.references)
                                          : std::span<const Reference>())
      if (const std::optional<Api> api = findApi(reference.name); api && api->isRemovedIn(settings.to)) {
        const Version last = releaseBeingLeft({.to = *api->removed});
        if (const Release *release = findRelease(last); release && release->isTarget)
          suspects[last].push_back(&unit);
      }
  if (suspects.empty())
    return;
  std::set<Path> compiled;
  for (const Step &step : build.steps)
    for (const Input &input : step.inputs)
      compiled.insert(input.file);
  const std::set<Path> testing = buildFilesMatching(files, build, "if", "(cuda|nvcc)[a-z_]*(ver|major)");
  for (const auto &[release, units] : suspects) {
    Settings older = settings;
    older.to = release;
    std::set<Path> dropped;
    const std::set<Path> tops = versionedBuildsNear(files, build, testing, units);
    if (tops.empty())
      continue;

    for (const Step &step : readBuild(older, files, inventory, {tops}).steps)
      for (const Input &input : step.inputs)
        if (input.kind == Input::Kind::Source && !compiled.contains(input.file))
          dropped.insert(input.file);
    for (Unit &unit : sources.units) {
      // A header that nothing includes goes with the module beside it.
      const bool isHeader = sourceKindOf(unit.file) >= SourceKind::CudaHeader;
      const bool isDropped =
          dropped.contains(unit.file) ||
          (isHeader && llvm::any_of(dropped, [&](Path file) { return file.parent() == unit.file.parent(); }));
      if (unit.steps.empty() && isDropped && !std::exchange(unit.condition.speculative, true))
        unit.condition.settings.push_back({Setting::Kind::Outcome, fmt::format("CUDA <= {}", release.str()), ""});
    }
  }
}

/// Such a file may well include no header that gives it away.
void doubtOtherVendorsFolders(Path root, SourceFacts &sources) {
  for (Unit &unit : sources.units) {
    std::string words = llvm::StringRef(unit.file.relativeTo(root)).lower();
    std::ranges::replace_if(words, std::not_fn(llvm::isAlnum), '_');
    if (unit.steps.empty() && namesOtherVendor(words) && words.find("cuda") == std::string::npos &&
        !unit.file.extension().starts_with(".cu") && !std::exchange(unit.condition.speculative, true))
      unit.condition.settings.push_back({Setting::Kind::Outcome, "nvcc compiles it", ""});
  }
}

void noteAbsentSources(const Settings &settings, const Files &files, const BuildFacts &build, std::vector<Gap> &gaps) {
  std::set<Path> seen;
  for (const Step &step : build.steps)
    seen.insert(step.output);
  for (const Step &step : build.steps)
    for (const Input &input : step.inputs)
      if (input.kind == Input::Kind::Source && input.language == Language::Cuda &&
          !step.command.condition.speculative && input.file.isWithin(settings.root) && seen.insert(input.file).second &&
          !files.isFile(input.file))
        gaps.push_back({.span = input.text.origin() ? input.text.origin() : step.command.origin,
                        .reason = fmt::format("the build compiles '{}', which is absent, so it was not checked",
                                              input.file.relativeTo(settings.root)),
                        .cause = "the build compiles CUDA sources that are absent, so they were not checked"});
}

} // namespace

void doubtPinnedCccl(const Project &project, std::vector<Finding> &findings) {
  const auto isOfCccl = [](const Finding &finding) {
    const std::optional<Api> api = findApi(finding.subject);
    return api ? api->library == "cub" || api->library == "thrust"
               : finding.subject.starts_with("thrust::") || finding.subject.starts_with("cub::");
  };
  if (llvm::none_of(findings, isOfCccl))
    return;
  std::vector<Path> pinned;
  for (const auto &[folder, address] : submodulesOf(project.files, project.settings.root))
    if (matches("/(cccl|cub|thrust)(\\.git)?/?$", llvm::StringRef(address).lower()) &&
        project.files.list(folder).empty())
      pinned.push_back(folder);
  const auto anyLine = [&](llvm::StringRef word, std::string_view pattern) {
    return !buildFilesMatching(project.files, project.build, word, pattern).empty();
  };
  const bool isFetched =
      anyLine("nvidia/", "(github.com/|gh:|github_repository +)nvidia/(cccl|cub|thrust)([^a-z]|$)") ||
      anyLine("_cpm_", "rapids_cpm_(cccl|thrust) *\\(");
  const auto takesPinned = [&](size_t index) {
    const Step &step = project.build.steps[index];
    // What add_subdirectory() would add from a submodule that is absent cannot be seen.
    return step.hasUnknownWords || step.command.cmakeTarget ||
           llvm::any_of(step.includeFolders, [&](const SearchFolder &each) {
             return llvm::any_of(pinned, [&](Path module) { return each.folder.isWithin(module); });
           });
  };
  std::set<Path> doubtful;
  for (const Unit &unit : project.sources.units)
    if (isFetched || (!pinned.empty() && llvm::all_of(unit.steps, takesPinned)))
      for (const Path file : filesOf(unit))
        doubtful.insert(file);
  for (Finding &finding : findings)
    if (doubtful.contains(finding.span.file) && isOfCccl(finding))
      finding.doubt("unless the CCCL that the project pins is older");
}

void doubtMacrosOfBuiltFiles(const Project &project, std::vector<Finding> &findings) {
  std::unordered_set<Path> built;
  for (const Unit &unit : project.sources.units)
    for (const Include &include : unit.steps.empty() ? std::span<const Include>() : unit.includes)
      built.insert(include.resolved);
  for (Finding &finding : findings)
    if (built.contains(finding.span.file) &&
        std::ranges::count(finding.when.settings, Setting::Kind::Macro, &Setting::kind) > 0)
      finding.doubt();
}

void assumeGeneratedFiles(const Files &files, const BuildFacts &build) {
  std::map<Path, std::string> texts;
  for (const auto &[file, generated] : build.generated.files)
    texts[file] = generated.text;
  files.assumeGenerated(std::move(texts));
}

void moveToTemplate(const Files &files, const BuildFacts &build, Finding &finding) {
  const auto move = [&](Span &span) {
    if (!files.isGenerated(span.file))
      return;
    const Path source = build.generated.files.at(span.file).source;
    const std::string_view text = files.text(source);
    size_t offset = 0;
    for (auto lines = llvm::count(files.text(span.file).substr(0, span.offset), '\n'); lines > 0; --lines)
      offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
    const Span line = lineAround(files, Span::between(source, offset, offset));
    // On a line that is only copied, it then merges with what the template gives if that is compiled too.
    if (const Span copy = lineAround(files, span); span.hasLine() && files.text(copy) == files.text(line))
      span = {source, line.offset + span.offset - copy.offset, span.length};
    else
      span = span.hasLine() ? line : Span::whole(source);
  };
  if (const auto generated = build.generated.files.find(finding.span.file);
      generated != build.generated.files.end() && generated->second.isInString) {
    if (finding.fix)
      finding.decline("the kernel stands in a string", std::string(finding.fix->summary));
    if (generated->second.mayBeIdle)
      finding.severity = std::min(finding.severity, Severity::Warning);
  }
  move(finding.span);
  for (RelatedPlace &place : finding.related)
    move(place.span);
}

void markUnknownGround(const Settings &settings, const Files &files, const Inventory &inventory,
                       const BuildFacts &build, SourceFacts &sources) {

  doubtModulesOfOlderToolkits(settings, files, inventory, build, sources);
  doubtOtherVendorsFolders(settings.root, sources);
  noteAbsentSources(settings, files, build, sources.gaps);
}

} // namespace culift
