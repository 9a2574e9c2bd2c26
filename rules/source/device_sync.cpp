#include "knowledge/api.h"
#include "model/build_facts.h"
#include "rules/analysis/call_statement.h"
#include "rules/rewrite/block_edits.h"
#include "rules/rewrite/command_edits.h"
#include "rules/rewrite/device_waits.h"
#include "rules/rule.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

constexpr std::string_view kWait = "cudaDeviceSynchronize";
constexpr std::string_view kLegacyMode = "CUDA_FORCE_CDP1_IF_SUPPORTED";
/// The first architecture that never could wait, with any toolkit.
constexpr int kHopper = 90;

const TracedText *legacyModeIn(const Step &step) {
  const auto found = std::ranges::find_if(step.defines, [](const TracedText &each) {
    return llvm::StringRef(each.str()).split('=').first == llvm::StringRef(kLegacyMode);
  });
  return found == step.defines.end() ? nullptr : &*found;
}

bool forcesLegacyMode(const Project &project, const Unit &unit) {
  return std::ranges::any_of(unit.steps, [&](size_t index) { return legacyModeIn(project.build.steps[index]); });
}

/// A function for both sides may wait as long as only the host calls it.
bool isDeviceWait(const Project &project, const Unit &unit, const Reference &reference) {
  if (reference.name != kWait || !reference.onDevice || reference.isUncertain || reference.passes.architectures.empty())
    return false;
  const Function *function = reference.function < 0 ? nullptr : &unit.functions[reference.function];
  if (!function || function->space != Function::Space::HostDevice || !function->kernels.empty())
    return true;
  return std::ranges::any_of(project.sources.units, [&](const Unit &other) {
    return std::ranges::any_of(other.deviceNeeds,
                               [&](const DeviceNeed &need) { return need.symbol.name == function->name; });
  });
}

Finding describeWait(const Project &project, const Api &api, const WaitUse &use) {
  const auto &[unit, reference] = use;
  const Function *function = reference->function < 0 ? nullptr : &unit->functions[reference->function];
  const bool isRemoved = api.isRemovedIn(project.settings.to);
  const bool isForced = isRemoved && forcesLegacyMode(project, *unit);
  const bool fails = reference->passes.architectures.back() >= kHopper || (isRemoved && !isForced);
  std::string problem =
      fmt::format("is deprecated, fails on sm_{} and later, and is gone in CUDA {}", kHopper, api.removed->str());
  if (!fails && isForced)
    problem = fmt::format("was removed in CUDA {}; {} keeps it building, but the launch fails on sm_{} and later",
                          api.removed->str(), kLegacyMode, kHopper);
  else if (fails && !isRemoved)
    problem = fmt::format("does not exist on sm_{} and later, and is gone in CUDA {}", kHopper, api.removed->str());
  else if (fails)
    problem = fmt::format("was removed in CUDA {}{}", api.removed->str(),
                          function && function->space == Function::Space::HostDevice
                              ? fmt::format(": '{}' builds with a warning and does not wait", function->name)
                              : "");
  Finding finding = {.severity = fails ? Severity::Error : Severity::Warning,
                     .span = reference->span,
                     .subject = std::string(kWait),
                     .message = fmt::format("'{}' in device code {}; move what follows it to a kernel launched into "
                                            "cudaStreamTailLaunch",
                                            kWait, problem),
                     .since = isRemoved ? api.removed : api.deprecated};
  if (function && function->space != Function::Space::Kernel)
    for (const CallSite &call : callsOf(*unit, *function))
      if (call.caller->space != Function::Space::Host)
        finding.related.push_back(
            {call.path.back()->site, fmt::format("'{}' waits through '{}' here", call.caller->name, function->name)});
  return finding.under(unit->condition);
}

std::vector<Finding> findWaits(const Project &project, const Api &api) {
  std::map<Span, std::vector<WaitUse>> usesBySpelling;
  for (const Unit &unit : project.sources.units)
    for (const Reference &reference : unit.references)
      if (isDeviceWait(project, unit, reference))
        usesBySpelling[reference.span].push_back({&unit, &reference});

  std::vector<Finding> findings;
  for (const std::vector<WaitUse> &uses : llvm::make_second_range(usesBySpelling)) {
    llvm::Expected<Fix> fix = removeWait(project, uses);
    const std::string manual = fix ? "" : llvm::toString(fix.takeError());
    for (const WaitUse &use : uses) {
      Finding &finding = findings.emplace_back(describeWait(project, api, use));
      finding.manual = manual;
      if (manual.empty())
        finding.fix = *fix;
    }
  }
  return findings;
}

/// The macro hides cudaStreamTailLaunch and keeps the waits building, so it goes when all of them can.
void addLegacyMode(const Project &project, const Api &api, bool hasWaits, std::vector<Finding> &findings) {
  const bool canAllGo =
      std::ranges::all_of(findings, [](const Finding &each) { return each.fix || each.severity == Severity::Note; });
  for (const Step &step : project.build.steps) {
    const TracedText *macro = legacyModeIn(step);
    if (!macro)
      continue;
    const Span written = macro->origin() ? macro->origin() : step.command.origin;
    const std::optional<std::vector<Edit>> removal = removeDefine(project.files, step, kLegacyMode);
    if (!hasWaits) {
      Finding finding = {.severity = Severity::Warning,
                         .span = written,
                         .subject = std::string(kLegacyMode),
                         .message =
                             fmt::format("'{}' asks for the dynamic parallelism that CUDA {} replaced, and which "
                                         "sm_{} and later lack; remove it",
                                         kLegacyMode, api.removed->str(), kHopper),
                         .since = api.removed};
      if (removal)
        finding.fix = {Safety::Unsafe, "remove the macro; assumes that no prebuilt device code needs the old runtime",
                       *removal};
      findings.push_back(finding.under(step.command.condition));
      continue;
    }
    for (Finding &finding : findings) {
      if (const RelatedPlace place = {written, fmt::format("'{}' is defined here", kLegacyMode)};
          !llvm::is_contained(finding.related, place))
        finding.related.push_back(place);
      if (finding.fix && (!canAllGo || !removal)) {
        finding.fix.reset();
        finding.manual = fmt::format("'{}' has to go with this wait, and {}", kLegacyMode,
                                     removal ? "another wait still needs it" : "its definition cannot be edited");
      } else if (finding.fix) {
        finding.fix->safety = Safety::Unsafe;
        for (const Edit &edit : *removal)
          if (!llvm::is_contained(finding.fix->edits, edit))
            finding.fix->edits.push_back(edit);
      }
    }
  }
}

/// The call that sets or reads the limit, unless a test of the compute capability keeps it from newer GPUs.
std::optional<NodePath> limitCall(const Function &function, const Reference &limit) {
  const auto asksForCapability = [](const Node *node) {
    return node->kind == Node::Kind::If && holds(node->children[0], [](const Node &each) {
             return llvm::StringRef(each.text).contains_insensitive("major");
           });
  };
  for (const NodePath &path : pathsTo(function.body, [&](const Node &node) {
         return node.kind == Node::Kind::Call && node.text.ends_with("etLimit") && node.site.contains(limit.site) &&
                llvm::is_contained(llvm::map_range(node.children, std::mem_fn(&Node::text)), limit.name);
       }))
    if (std::ranges::none_of(path, asksForCapability))
      return path;
  return std::nullopt;
}

std::optional<Edit> withoutLimit(const Files &files, const NodePath &path) {
  const CallStatement statement = statementOf(path);
  if (!statement.call->text.ends_with("SetLimit"))
    return std::nullopt;
  if (statement.isRemovable())
    return removeStatement(files, statement.node(), statement.parent());
  if (!statement.call->span)
    return std::nullopt;
  return Edit{statement.call->span, statement.call->text.starts_with("cuda") ? "cudaSuccess" : "CUDA_SUCCESS"};
}

void addDepthLimits(const Project &project, const Api &api, bool hasWaits, std::vector<Finding> &findings) {
  for (const Unit &unit : project.sources.units) {
    for (const Reference &limit : unit.references) {
      if ((limit.name != "cudaLimitDevRuntimeSyncDepth" && limit.name != "CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH") ||
          limit.function < 0)
        continue;
      const std::optional<NodePath> call = limitCall(unit.functions[limit.function], limit);
      if (!call)
        continue;
      const bool isForced = std::ranges::any_of(project.build.steps, legacyModeIn);
      Finding finding = {.severity = isForced ? Severity::Warning : Severity::Error,
                         .span = limit.span,
                         .subject = limit.name,
                         .message =
                             fmt::format("'{}' belongs to the device-side wait that CUDA {} removed, and the call "
                                         "fails with cudaErrorUnsupportedLimit; remove it",
                                         limit.name, api.removed->str()),
                         .since = api.removed};
      const bool isStillNeeded = isForced && hasWaits;
      if (const std::optional<Edit> edit = withoutLimit(project.files, *call); edit && !isStillNeeded)
        finding.fix = hasWaits
                          ? Fix{Safety::Unsafe, "remove the call; assumes that the device-side waits go too", {*edit}}
                          : Fix{Safety::Safe, "remove the call: no device code waits", {*edit}};
      else
        finding.manual =
            isStillNeeded
                ? "device code still waits; remove the call once it no longer does"
                : "the value is read, or the call is put together by a macro; remove the call and what uses it";
      findings.push_back(finding.under(unit.condition));
    }
  }
}

std::vector<Finding> check(const Project &project) {
  const Api api = *findApi(kWait);
  if (!api.warnsIn(project.settings.to))
    return {};
  std::vector<Finding> findings = findWaits(project, api);
  const bool hasWaits =
      std::ranges::any_of(findings, [](const Finding &each) { return each.severity != Severity::Note; });
  if (api.isRemovedIn(project.settings.to)) {
    addLegacyMode(project, api, hasWaits, findings);
    addDepthLimits(project, api, hasWaits, findings);
  }
  return findings;
}

} // namespace

Rule deviceSync() {
  return {{.name = "device-sync",
           .summary = "Device code waits for its children with cudaDeviceSynchronize, which CUDA 12.0 removed.",
           .why = "A kernel can no longer wait for the kernels that it launches. Deleting the wait builds, reports "
                  "success and computes with data that is not there yet; so does a wait inside a `__host__ __device__` "
                  "function. `CUDA_FORCE_CDP1_IF_SUPPORTED` keeps it building below sm_90, but the launch then fails "
                  "on newer GPUs, as does setting `cudaLimitDevRuntimeSyncDepth`.\n\n"
                  "The fix drops a wait that nothing depends on. Otherwise it moves the rest of the kernel to a tail "
                  "launch and passes on the live values. It declines, with a sketch, for a wait in a loop, for shared "
                  "or local memory that is live across it, and where too many launches could be pending.",
           .language = "cuda",
           .before = "__global__ void advance(int *cells) {\n"
                     "  fill<<<1, 8>>>(cells);\n"
                     "  cudaDeviceSynchronize();\n"
                     "  cells[0] += cells[7];\n"
                     "}\n",
           .after = "__global__ void advanceAfterWait(int *cells) {\n"
                    "  cells[0] += cells[7];\n"
                    "}\n\n"
                    "__global__ void advance(int *cells) {\n"
                    "  fill<<<1, 8>>>(cells);\n"
                    "  advanceAfterWait<<<1, 1, 0, cudaStreamTailLaunch>>>(cells);\n"
                    "}\n"},
          check};
}

} // namespace culift::rules
