#include "rules/architectures/plan.h"

#include "knowledge/releases.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

std::pair<Span, int> keyOf(const ArchitectureName &name) { return {siteOf(name), name.number}; }

bool hasPtx(std::span<const GpuCode> code) { return llvm::any_of(code, std::mem_fn(&GpuCode::isPtx)); }

std::vector<GpuCode> machineCodeIn(std::vector<GpuCode> code) {
  std::erase_if(code, std::mem_fn(&GpuCode::isPtx));
  return code;
}

/// The one nearest to what the target builds.
const GpuCode *nearest(std::span<const GpuCode> code, bool isPtx, Standing leaving) {
  const GpuCode *best = nullptr;
  for (const GpuCode &each : code)
    if (each.isPtx == isPtx &&
        (!best || (leaving == Standing::TooNew ? each.number < best->number : each.number > best->number)))
      best = &each;
  return best;
}

} // namespace

Standing standingOf(int number, std::string_view suffix, Version target) {
  const Architecture *architecture = findArchitecture(number, suffix);
  if (!architecture || target < architecture->first)
    return Standing::TooNew;
  if (!architecture->isBuiltBy(target))
    return Standing::Removed;
  return architecture->deprecated && *architecture->deprecated <= target ? Standing::Deprecated : Standing::Supported;
}

ArchitecturePlan::ArchitecturePlan(const BuildFacts &build, const Settings &settings, Standing leaving)
    : settings_(settings), leaving_(leaving) {
  for (const Step &step : build.steps)
    planStep(step);
}

bool ArchitecturePlan::isLeaving(const ArchitectureName &name) const {
  return standingOf(name.number, name.suffix, settings_.to) == leaving_;
}

bool ArchitecturePlan::stays(const ArchitectureName &name) const { return isUsable(name.number, name.suffix); }

bool ArchitecturePlan::isUsable(int number, std::string_view suffix) const {
  const Standing standing = standingOf(number, suffix, settings_.to);
  return standing == Standing::Supported || (standing == Standing::Deprecated && leaving_ != standing);
}

std::vector<int> ArchitecturePlan::usableGpus() const {
  std::vector<int> gpus = architecturesBuiltBy(settings_.to);
  std::erase_if(gpus, [&](int gpu) { return !isUsable(gpu) || findArchitecture(gpu)->isTegra; });
  return gpus;
}

std::optional<int> ArchitecturePlan::replacementOf(const ArchitectureName &name) const {
  const auto found = replacements_.find(keyOf(name));
  return found == replacements_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> ArchitecturePlan::successorOf(const Step &step, const ArchitectureName &name) const {
  const Architecture *architecture = findArchitecture(name.number, name.suffix);
  if (architecture && architecture->renamed && leaving_ == Standing::Removed)
    return architecture->renamed;
  const std::vector<int> usable = usableGpus();
  // The highest that is no higher than this: the oldest GPU to keep, or else the name itself.
  int ceiling = leaving_ == Standing::TooNew ? name.number : usable.front();
  if (leaving_ != Standing::TooNew) {
    std::vector<int> named = settings_.gpus;
    std::erase_if(named, [&](int gpu) { return gpu < usable.front(); });
    ceiling = named.empty() ? ceiling : *llvm::min_element(named);
  }
  for (const CodeRequest &request : step.codeRequests)
    if (request.arch && &*request.arch == &name)
      for (const ArchitectureName &code : request.code)
        ceiling = stays(code) ? std::min(ceiling, code.number) : ceiling;
  std::optional<int> best;
  for (const int number : usable)
    if (number <= ceiling && (!best || !settings_.from || findArchitecture(number)->isBuiltBy(*settings_.from)))
      best = number;
  return best;
}

std::vector<GpuCode> ArchitecturePlan::codeAfter(const Step &step) const {
  std::vector<GpuCode> after;
  for (const CodeRequest &request : step.codeRequests) {
    for (GpuCode code : codeOf(request)) {
      const std::optional<int> replacement = replacementOf(*code.name);
      code.number = replacement.value_or(code.number);
      if (replacement || stays(*code.name))
        after.push_back(code);
    }
  }
  return after;
}

void ArchitecturePlan::replace(const Step &step, const GpuCode &code) {
  const std::optional<ArchitectureName> &arch = code.request->arch;
  const std::optional<int> number = successorOf(step, arch && isLeaving(*arch) ? *arch : *code.name);
  if (!number)
    return;
  for (const ArchitectureName *name : namesIn(*code.request))
    if (isLeaving(*name) && (name == code.name || name->number == code.number || (arch && name == &*arch)))
      replacements_.try_emplace(keyOf(*name), *number);
}

void ArchitecturePlan::planStep(const Step &step) {
  std::vector<GpuCode> going;
  for (const CodeRequest &request : step.codeRequests) {
    for (const GpuCode &code : codeOf(request)) {
      const Architecture *architecture = findArchitecture(code.number, code.suffix);
      if (isLeaving(*code.name) && architecture && architecture->renamed && leaving_ == Standing::Removed)
        replace(step, code);
      else if (isLeaving(*code.name))
        going.push_back(code);
      else if (request.arch && isLeaving(*request.arch))
        replace(step, {request.arch->number, "", true, &request, &*request.arch});
    }
  }
  if (going.empty())
    return;
  const std::vector<int> wanted = settings_.gpus.empty() ? usableGpus() : settings_.gpus;
  const auto losesAGpu = [&](std::span<const GpuCode> before, std::span<const GpuCode> after) {
    return llvm::any_of(wanted,
                        [&](int gpu) { return isUsable(gpu) && anyRunsOn(before, gpu) && !anyRunsOn(after, gpu); });
  };
  const bool wouldBeEmpty = codeAfter(step).empty();
  if (const GpuCode *ptx = nearest(going, true, leaving_);
      ptx && (!hasPtx(codeAfter(step)) || losesAGpu(going, codeAfter(step))))
    replace(step, *ptx);
  const std::vector<GpuCode> machineCode = machineCodeIn(codeAfter(step));
  if (const GpuCode *machine = nearest(going, false, leaving_);
      machine && ((wouldBeEmpty && machineCode.empty()) || losesAGpu(machineCodeIn(going), machineCode)))
    replace(step, *machine);
}

} // namespace culift
