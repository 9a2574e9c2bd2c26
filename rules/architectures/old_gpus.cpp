#include "rules/architectures/old_gpus.h"

#include "builds/edit/build_syntax.h"
#include "knowledge/build_changes.h"
#include "knowledge/releases.h"
#include "model/files.h"
#include "model/settings.h"
#include "program/gpu_code.h"
#include "text/lines.h"

namespace culift {
namespace {

/// A longer stretch is not worth having twice.
constexpr size_t kMostLines = 24;

int numberOf(const Finding &finding) {
  int number = 0;
  llvm::StringRef(finding.subject).split('_').second.consumeInteger(10, number);
  return number;
}

/// The lines with the edits that lie inside them. One that overlaps an earlier one waits for the next round.
std::string edited(const Files &files, Span lines, const std::set<Edit> &edits) {
  std::string text;
  uint32_t done = lines.offset;
  for (const Edit &edit : edits) {
    // Removing a statement may reach out to the conditional around it.
    const uint32_t begin = std::max(edit.span.offset, lines.offset), end = std::min(edit.span.end(), lines.end());
    if (edit.span.file != lines.file || begin > end || begin < done || (begin == end && !lines.contains(edit.span)))
      continue;
    text += files.text(Span::between(lines.file, done, begin));
    text += lines.contains(edit.span) ? edit.text : "";
    done = end;
  }
  return text + std::string(files.text(Span::between(lines.file, done, lines.end())));
}

/// Statements that follow each other, and share one test.
struct Region {
  Span lines;
  const Step *step = nullptr;
  std::vector<Finding *> findings;
};

class Keeper {
public:
  explicit Keeper(const Project &project) : project_(project), left_(releaseBeingLeft(project.settings)) {}

  void run(std::span<Finding> findings, std::span<const Step *const> steps) {
    std::map<Span, Region> statements;
    for (auto [finding, step] : llvm::zip(findings, steps))
      if (const std::optional<BuildText> text =
              finding.fix ? BuildText::at(project_.files, *step, finding.span) : std::nullopt) {
        const Span lines = wholeLines(project_.files, text->contextAt(finding.span.offset).statement);
        statements.try_emplace(lines, Region{lines, step}).first->second.findings.push_back(&finding);
      }
    std::vector<Region> regions;
    for (Region &next : llvm::make_second_range(statements)) {
      if (regions.empty() || regions.back().lines.atEnd() != next.lines.atStart()) {
        regions.push_back(std::move(next));
        continue;
      }
      regions.back().lines = regions.back().lines.through(next.lines);
      llvm::append_range(regions.back().findings, next.findings);
    }
    for (const Region &region : regions)
      keep(region);
  }

private:
  /// A build that names a GPU newer than the release being left is used with later toolkits too.
  Version toolkitFor(const Architecture &architecture) const {
    return left_ < architecture.first && architecture.removed ? releaseBeingLeft({.to = *architecture.removed}) : left_;
  }

  bool mustStay(const Finding &finding, const Command &command) {
    const int number = numberOf(finding);
    const Architecture *architecture = findArchitecture(number);
    const std::vector<int> &gpus = project_.settings.gpus;
    const auto needsIt = [&](int gpu) {
      return gpu >= number && !findArchitecture(gpu)->isBuiltBy(project_.settings.to);
    };
    if (!architecture || !architecture->isBuiltBy(toolkitFor(*architecture)) ||
        (!gpus.empty() && llvm::none_of(gpus, needsIt)))
      return false;
    const Version toolkit = toolkitFor(*architecture);
    const auto isBuiltToday = [&](const std::optional<Condition> &only) {
      if (buildsRead_.emplace(toolkit, command.buildFile, only).second)
        for (const Step &step : project_.buildWith(toolkit, command.buildFile, only).steps)
          for (const CodeRequest &request : step.codeRequests)
            for (const ArchitectureName *name : namesIn(request))
              builtToday_.emplace(siteOf(*name).atEnd(), name->number);
      return builtToday_.contains({finding.span.atEnd(), number});
    };
    // One configuration mostly answers for all.
    return isBuiltToday(command.condition) || isBuiltToday(std::nullopt);
  }

  void keep(const Region &region) {
    std::set<Edit> all, forBoth;
    std::vector<Finding *> kept;
    for (Finding *finding : region.findings) {
      all.insert(finding->fix->edits.begin(), finding->fix->edits.end());
      if (mustStay(*finding, region.step->command))
        kept.push_back(finding);
      else if (!findArchitecture(numberOf(*finding)) || !findArchitecture(numberOf(*finding))->isBuiltBy(left_))
        forBoth.insert(finding->fix->edits.begin(), finding->fix->edits.end());
    }
    if (kept.empty())
      return;
    const Files &files = project_.files;
    const BuildText text = *BuildText::at(files, *region.step, region.lines);
    std::string newer = edited(files, region.lines, all);
    if (text.syntax().isIdle(newer))
      newer.clear();
    // A response file is edited as its build is, but cannot hold a test.
    const auto read = project_.build.filesRead.find(region.step->command.buildFile);
    const bool isOfBuild = read != project_.build.filesRead.end() && read->second.contains(region.lines.file);
    const bool canTest = isOfBuild && left_ >= releaseThatBrought("list-gpu-code") &&
                         text.of(region.lines).ends_with('\n') &&
                         static_cast<size_t>(llvm::count(text.of(region.lines), '\n')) <= kMostLines;
    const std::optional<Edits> edits =
        !canTest ? std::nullopt
                 : text.syntax().chooseByToolkit(text, region.lines,
                                                 {*region.step, numberOf(*kept.front()), *kept.front()->since},
                                                 edited(files, region.lines, forBoth), newer);
    if (!edits) {
      for (Finding *finding : kept)
        finding->fix->assume(fmt::format("no {} GPU is still in use, since CUDA {} stops building for it too",
                                         finding->subject, toolkitFor(*findArchitecture(numberOf(*finding))).str()));
      return;
    }

    // One edit now stands for them all, so each rests on what any of them assumes.
    Fix shared;
    for (const Finding *finding : region.findings)
      for (const std::string &assumption : finding->fix->assumptions)
        shared.assume(assumption);
    for (Finding *finding : region.findings)
      finding->fix = {finding->fix->summary +
                          (llvm::is_contained(kept, finding) ? ", but keep it for toolkits that build it" : ""),
                      *edits, shared.assumptions};
  }

  const Project &project_;
  Version left_;
  std::set<std::tuple<Version, Path, std::optional<Condition>>> buildsRead_;
  std::set<std::pair<Span, int>> builtToday_;
};

} // namespace

void keepOldGpus(const Project &project, std::span<Finding> findings, std::span<const Step *const> steps) {
  Keeper(project).run(findings, steps);
}

} // namespace culift
