#include "cli/compiling.h"

#include "cli/fixing.h"
#include "cli/progress_bar.h"
#include "compile/compiler_findings.h"
#include "knowledge/build_changes.h"
#include "knowledge/releases.h"
#include "machine/fetch_toolkit.h"
#include "model/binary_facts.h"
#include "model/error.h"
#include "program/unit_headers.h"
#include "text/lines.h"

namespace culift {
namespace {

bool usesCccl(const Unit &unit) {
  return llvm::any_of(unit.includes,
                      [](const Include &each) { return each.resolved.empty() && ccclLibraryOf(each.name); });
}

llvm::Expected<CompileReport> compile(const Request &request, const Project &project, const Scope &scope) {
  llvm::Expected<Toolkit> target = obtainToolkit(request, request.settings.to, project.sources);
  if (!target)
    return target.takeError();
  // Whatever the user chose to see, the compiler gets every fix.
  Request everything;
  everything.settings = request.settings;
  everything.paths = {request.settings.root};
  for (const Rule &rule : allRules())
    if (rule.yieldsToCompiler)
      everything.ignore.emplace_back(rule.info.name);
  const FixedProject fixed =
      fixInMemory(everything, {.root = request.settings.root, .unsafe = true, .start = &project.files});
  const Project view{request.settings,        fixed.result.files, *fixed.analysis.build,
                     *fixed.analysis.sources, project.binaries,   {},
                     project.inventory};
  ProgressBar bar(llvm::errs(), terminalColumns());
  bar.activity = "Compiling";
  const Version left = releaseBeingLeft(request.settings);
  return askCompiler(
      {project, view, fixed.result.left, *target, left < target->release ? findToolkit(left) : std::nullopt,
       [&](const Unit &unit) { return llvm::any_of(filesOf(unit), [&](Path file) { return scope.holds(file); }); },
       [&](size_t done, size_t total) { bar.update(done, total); }});
}

} // namespace

llvm::Expected<Toolkit> obtainToolkit(const Request &request, Version release, const SourceFacts &sources) {
  const std::optional<Toolkit> installed = findToolkit(release);
  const Path cache = request.settings.cacheDirectory;
  // One that culift fetched may lack a library that the project has since come to use.
  if (installed && (!request.mayFetch || cache.empty() || !installed->root.isWithin(cache)))
    return *installed;
  if (!request.mayFetch)
    return failure("found no nvcc {}; install it, or let culift fetch it with --fetch-toolkit", release.str());
  std::set<std::string> headers;
  for (const Unit &unit : sources.units)
    for (const Include &include : unit.includes)
      if (include.resolved.empty())
        headers.insert(include.name);
  return fetchToolkit(release, headers, cache);
}

void addCompilerFindings(const Request &request, const Project &project, const Scope &scope, Analysis &analysis) {
  if (!request.compiles) {
    if (scope.holds(request.settings.root) && llvm::any_of(project.sources.units, usesCccl))
      analysis.unlisted.remarks.emplace_back(
          "The project uses Thrust or CUB, where some breaks show only to a compiler: try --compile.");
    return;
  }
  llvm::Expected<CompileReport> report = compile(request, project, scope);
  if (!report) {
    analysis.whyFailed = llvm::toString(report.takeError());
    return;
  }
  if (request.runs(kCompilerRule)) {
    std::erase_if(analysis.findings, [&](const Finding &finding) {
      return findRule(finding.rule)->yieldsToCompiler && llvm::any_of(report->findings, [&](const Finding &refusal) {
               return refusal.severity >= finding.severity &&
                      lineAround(project.files, finding.span).contains(refusal.span.atStart());
             });
    });
    llvm::append_range(analysis.findings, report->findings);
  }
  for (const llvm::StringRef line : llvm::split(report->remark, '\n'))
    analysis.unlisted.remarks.push_back(line.str());
  analysis.timings.lap("compile");
}

} // namespace culift
