#include "builds/edit/command_edits.h"
#include "knowledge/releases.h"
#include "rules/architectures/edits.h"
#include "rules/architectures/plan.h"
#include "rules/rule.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// The GPUs that the user named, or else those of the target that are newer than any code.
std::vector<int> gpusLeftOut(const Settings &settings, std::span<const GpuCode> code, int newest) {
  std::vector<int> gpus = settings.gpus.empty() ? architecturesBuiltBy(settings.to) : settings.gpus;
  std::erase_if(gpus, [&](int gpu) {
    if (settings.gpus.empty())
      return gpu < newest || findArchitecture(gpu)->isTegra || anyRunsOn(code, gpu);
    return standingOf(gpu, "", settings.to) == Standing::Removed || anyRunsOn(code, gpu);
  });
  return gpus;
}

/// A build that lacks only the latest generation is a common, deliberate choice.
bool isGenerationsBehind(std::span<const int> gpus, int newest) {
  std::set<std::string_view> families;
  for (const int gpu : gpus)
    families.insert(findArchitecture(gpu)->family);
  families.erase(findArchitecture(newest)->family);
  return families.size() > 1;
}

/// The code whose PTX would serve the most GPUs from `gpu` on.
const GpuCode *bestHolder(std::span<const GpuCode> code, int gpu) {
  const GpuCode *best = nullptr;
  for (const GpuCode &each : code)
    if (each.request && each.request->arch->suffix.empty() && each.number <= gpu &&
        (!best || each.number > best->number))
      best = &each;
  return best;
}

std::optional<Finding> checkStep(const Project &project, const Step &step, std::span<const GpuCode> code) {
  const Settings &settings = project.settings;
  const GpuCode &newest = *llvm::max_element(code, [](auto &a, auto &b) { return a.number < b.number; });
  const bool isForOneGpu = !newest.suffix.empty() || findArchitecture(newest.number)->isTegra;
  const std::vector<int> gpus = gpusLeftOut(settings, code, newest.number);
  if (gpus.empty() || (isForOneGpu && settings.gpus.empty()))
    return std::nullopt;
  const bool isWarning = !settings.gpus.empty() || isGenerationsBehind(gpus, newest.number);
  const GpuCode *holder = bestHolder(code, *llvm::min_element(gpus));
  const GpuCode &blamed = holder ? *holder : code.front();
  Finding finding{.severity = isWarning ? Severity::Warning : Severity::Note,
                  .span = blamed.name ? placeOf(step, blamed.name->digits) : step.command.origin,
                  .subject = "PTX"};
  const std::string which =
      settings.gpus.empty() ? fmt::format("sm_{} and newer", gpus.front()) : spellArchitectures(gpus);
  if (!holder) {
    finding.message = fmt::format("the build has neither machine code nor PTX that runs on {}, so every launch fails "
                                  "there; add that architecture",
                                  which);
    return finding;
  }
  const std::string ptx = holder->request->arch->text.str();
  finding.message =
      fmt::format("the build has machine code for sm_{} but no PTX, so every launch fails on {}; add code={}",
                  holder->number, which, ptx);
  if (const auto edit = isWarning ? addPtx(project.files, step, *holder->request) : std::nullopt)
    finding.fix = Fix{fmt::format("embed PTX for {}", ptx), {*edit}};
  return finding;
}

/// Not where the output is one image, where the device link makes the code, or where nvcc refuses the request anyway.
bool canTakePtx(const Step &step) {
  const auto isLto = [](const ArchitectureName &name) { return name.kind == ArchitectureName::Kind::Lto; };
  return !step.option("cubin") && !step.option("ptx") && !step.option("optix-ir") &&
         llvm::none_of(step.codeRequests, [&](const CodeRequest &each) {
           return llvm::any_of(each.code, isLto) ||
                  (!each.code.empty() && each.arch->kind != ArchitectureName::Kind::Virtual);
         });
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const auto isBuilt = [&](const ArchitectureName *name) {
    const Architecture *architecture = findArchitecture(name->number, name->suffix);
    return architecture && architecture->isBuiltBy(project.settings.to);
  };
  for (const Step &step : project.build.steps) {
    const auto code = codeOf(step, project.settings.to);
    // What a list lacks is judged once the architectures that stop the build are out of it.
    if (!code || !compilesDeviceCode(step) || !canTakePtx(step) ||
        !llvm::all_of(step.codeRequests, [&](const CodeRequest &each) { return llvm::all_of(namesIn(each), isBuilt); }))
      continue;
    if (std::optional<Finding> finding = checkStep(project, step, *code))
      findings.push_back(std::move(finding->under(step.command.condition)));
  }
  return findings;
}

} // namespace

Rule missingPtx() { return {check}; }

} // namespace culift::rules
