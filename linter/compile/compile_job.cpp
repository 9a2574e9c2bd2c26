#include "compile/compile_job.h"

#include "builds/target_machine.h"
#include "knowledge/releases.h"
#include "knowledge/table.h"
#include "knowledge/toolkit_headers.h"
#include "model/build_facts.h"
#include "model/file_kinds.h"
#include "model/settings.h"
#include "text/matches.h"

namespace culift {
namespace {

bool isInert(std::string_view text) { return text.find_first_of("$`\"\\\n,") == std::string_view::npos; }

void addMacro(CompileJob &job, llvm::StringRef define) {
  const auto [name, value] = define.split('=');
  if (matches("^[A-Za-z_][A-Za-z0-9_]*(=[A-Za-z0-9_.+-]*)?$", define))
    job.options.push_back("-D" + define.str());
  else if (!define.contains('\n'))
    job.macros += fmt::format("#define {} {}\n", name.str(), value.str());
}

void addAllowed(CompileJob &job, std::string_view name, llvm::StringRef values) {
  for (const Row &row : findRows("compile-options", name)) {
    if (row["value"].empty())
      job.options.push_back(fmt::format("--{}", name));
    for (const llvm::StringRef part : llvm::split(values, ','))
      for (const llvm::StringRef value : llvm::split(part, ' '))
        if (!row["value"].empty() && matches(row["value"], value))
          job.options.push_back(fmt::format("--{}={}", name, value.str()));
  }
}

void addStep(CompileJob &job, const Project &project, const Step &step) {
  job.hasKnownFlags = !step.hasUnknownWords;
  for (const TracedText &define : step.defines) {
    job.hasKnownFlags &= define.isKnown();
    if (define.isKnown())
      addMacro(job, define.str());
  }
  for (const SearchFolder &each : step.includeFolders) {
    const bool isOwn = each.folder.isWithin(project.settings.root);
    // Another toolkit's headers must not come before the target's.
    if (project.files.isFolder(each.folder) &&
        (isOwn ||
         (!project.files.isFile(each.folder / "cuda_runtime.h") && !each.folder.isWithin(Path(kToolkitFolder)))) &&
        each.folder.str() != "/usr/include")
      (isOwn ? job.includeFolders : job.systemFolders).push_back(each.folder);
  }
  job.forcedIncludes = step.forcedIncludes;
  if (step.driver == Driver::Nvcc)
    for (const Option &option : step.options)
      addAllowed(job, option.name, option.value.str());
  else
    for (const TracedText &word : step.command.words)
      addAllowed(job, "compiler-options", word.str());
  if (step.rdc && job.unit->isCuda)
    job.options.emplace_back("-rdc=true");
  if (!step.standard || !matches("^(c|gnu)(\\+\\+)?[0-9][0-9a-z]$", step.standard->str()))
    return;
  const std::string &standard = step.standard->str();
  if (!job.unit->isCuda)
    job.options.push_back("--compiler-options=-std=" + standard);
  else if (const std::string dialect = "c++" + standard.substr(standard.size() - 2);
           matches("^c\\+\\+(03|11|14|17|20|23)$", dialect))
    job.options.push_back("-std=" + dialect);
}

CompileJob jobFor(const Project &project, const Unit &unit, const Step *step) {
  CompileJob job{.unit = &unit, .condition = step ? step->command.condition : unit.condition};
  job.options = {"-x", unit.isCuda ? "cu" : unit.isC ? "c" : "c++", "-Wno-deprecated-gpu-targets"};
  if (!unit.architectures.empty())
    job.options.push_back(fmt::format("-arch=sm_{}", unit.architectures.front()));
  if (step)
    addStep(job, project, *step);
  else if (unit.isCuda)
    llvm::append_range(job.options, std::array{"-rdc=true", "--extended-lambda", "--expt-relaxed-constexpr"});
  for (const std::string &define : project.settings.defines)
    addMacro(job, define);
  llvm::append_range(job.includeFolders, project.settings.includeDirectories);
  // Where the parser found a header that the build's folders do not hold.
  for (const Include &include : unit.includes)
    if (const std::string &path = include.resolved.str();
        path.ends_with("/" + include.name) && include.span.file.parent() / include.name != include.resolved)
      if (const Path folder(path.substr(0, path.size() - include.name.size()));
          !llvm::is_contained(job.includeFolders, folder) && !llvm::is_contained(job.systemFolders, folder)) {
        job.includeFolders.push_back(folder);
        job.hasKnownFlags = false;
      }
  if (!isInert(unit.file.str()) ||
      !llvm::all_of(llvm::concat<Path>(job.includeFolders, job.systemFolders, job.forcedIncludes),
                    [](Path each) { return isInert(each.str()); }))
    job.whyNotCompiled = "a path holds a character that nvcc would hand to a shell";
  return job;
}

} // namespace

std::vector<CompileJob> planCompiles(const Project &project) {
  std::map<Path, std::pair<const Unit *, const Step *>> chosen;
  for (const Unit &unit : project.sources.units) {
    const bool usesToolkit = llvm::any_of(
        unit.includes, [](const Include &each) { return describeHeader(each.name).origin == HeaderOrigin::Toolkit; });
    if (unit.condition.speculative || (!unit.isCuda && !usesToolkit))
      continue;
    if (unit.steps.empty() && unit.condition.isDefault() && sourceKindOf(unit.file) < SourceKind::CudaHeader)
      chosen.try_emplace(unit.file, &unit, nullptr);
    for (const size_t index : unit.steps) {
      const Step &step = project.build.steps[index];
      if (auto &best = chosen[unit.file];
          !best.second || step.command.condition.rank() < best.second->command.condition.rank())
        best = {&unit, &step};
    }
  }
  std::vector<CompileJob> jobs;
  for (const auto &[unit, step] : llvm::make_second_range(chosen))
    jobs.push_back(jobFor(project, *unit, step));
  return jobs;
}

} // namespace culift
