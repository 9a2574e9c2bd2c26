#include "builds/edit/command_edits.h"
#include "code/block_edits.h"
#include "code/call_graph.h"
#include "code/call_statement.h"
#include "code/effects.h"
#include "knowledge/api.h"
#include "model/build_facts.h"
#include "rules/device_waits/wait_removal.h"
#include "rules/rule.h"

#include <algorithm>
#include <map>

#include "program/link_graph.h"
#include "program/step_units.h"
#include "program/unit_headers.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

constexpr std::string_view kWait = "cudaDeviceSynchronize";
constexpr std::string_view kLegacyMode = "CUDA_FORCE_CDP1_IF_SUPPORTED";
constexpr std::string_view kNothingNeedsOldRuntime = "no prebuilt device code needs the old runtime";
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
void addLegacyMode(const Project &project, const Api &api, std::vector<Finding> &findings) {
  const size_t waitCount = findings.size();
  const StepUnits units(project);
  for (const Step &step : project.build.steps) {
    const TracedText *macro = legacyModeIn(step);
    if (!macro)
      continue;
    const Span written = macro->origin() ? macro->origin() : step.command.origin;
    const std::optional<std::vector<Edit>> removal = removeDefine(project.files, step, kLegacyMode);
    const auto isOfThisProgram = [&](const Finding &wait) {
      return units.of(step).empty() || llvm::any_of(project.sources.units, [&](const Unit &unit) {
               return llvm::is_contained(filesOf(unit), wait.span.file) &&
                      llvm::any_of(units.of(step),
                                   [&](const Unit *own) { return mayShareProgram(project, *own, unit); });
             });
    };
    const auto waits = llvm::make_filter_range(std::span(findings).first(waitCount), isOfThisProgram);
    const bool canAllGo =
        llvm::all_of(waits, [](const Finding &each) { return each.fix || each.severity == Severity::Note; });
    if (llvm::all_of(waits, [](const Finding &each) { return each.severity == Severity::Note; })) {
      Finding finding = {.severity = Severity::Warning,
                         .span = written,
                         .subject = std::string(kLegacyMode),
                         .message =
                             fmt::format("'{}' asks for the dynamic parallelism that CUDA {} replaced, and which "
                                         "sm_{} and later lack; remove it",
                                         kLegacyMode, api.removed->str(), kHopper),
                         .since = api.removed};
      if (removal)
        finding.fix = {"remove the macro", *removal, {std::string(kNothingNeedsOldRuntime)}};
      findings.push_back(finding.under(step.command.condition));
      continue;
    }
    for (Finding &finding : waits) {
      if (const RelatedPlace place = {written, fmt::format("'{}' is defined here", kLegacyMode)};
          !llvm::is_contained(finding.related, place))
        finding.related.push_back(place);
      if (finding.fix && (!canAllGo || !removal)) {
        finding.fix.reset();
        finding.manual = fmt::format("'{}' has to go with this wait, and {}", kLegacyMode,
                                     removal ? "another wait still needs it" : "its definition cannot be edited");
      } else if (finding.fix) {
        finding.fix->assume(kNothingNeedsOldRuntime);
        for (const Edit &edit : *removal)
          if (!llvm::is_contained(finding.fix->edits, edit))
            finding.fix->edits.push_back(edit);
      }
    }
  }
}

/// Whether the value comes from a GPU's compute capability, at once or through locals.
bool readsCapability(const Function &function, const Node &value, std::set<const Variable *> &seen) {
  return holds(value, [&](const Node &node) {
    if (node.kind == Node::Kind::Member && node.text == "major" && !node.declaration)
      return true;
    const Variable *variable = variableOf(function, node);
    return variable && seen.insert(variable).second && holds(function.body, [&](const Node &other) {
             if (other.kind == Node::Kind::Call)
               return mentions(other, *variable) && llvm::any_of(other.children, [](const Node &each) {
                        return each.text == "cudaDevAttrComputeCapabilityMajor" ||
                               each.text == "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR";
                      });
             const Node *target = other.kind == Node::Kind::Variable ? &other : assignedBy(other);
             return target && target->declaration == node.declaration && !other.children.empty() &&
                    readsCapability(function, other.children.back(), seen);
           });
  });
}

/// Whether a number from elsewhere is compared with the first capability that has no such limit.
bool mayTestCapability(const Node &condition) {
  return holds(condition, [](const Node &node) {
    return node.kind == Node::Kind::Binary && llvm::is_contained({"<", "<=", ">", ">="}, node.text) &&
           llvm::any_of(node.children, [](const Node &each) {
             return llvm::is_contained({kHopper / 10 - 1, kHopper / 10, kHopper - 1, kHopper}, each.value);
           });
  });
}

/// The call that sets or reads the limit, unless a test of the compute capability keeps it from newer GPUs.
std::optional<NodePath> limitCall(const Function &function, const Reference &limit) {
  const auto asksForCapability = [&](const Node *node) {
    std::set<const Variable *> seen;
    return node->kind == Node::Kind::If && readsCapability(function, node->children[0], seen);
  };
  for (const NodePath &path : pathsTo(function.body, [&](const Node &node) {
         return node.kind == Node::Kind::Call && !node.declaration && node.site.contains(limit.site) &&
                llvm::is_contained({"cudaDeviceSetLimit", "cudaDeviceGetLimit", "cudaThreadSetLimit",
                                    "cudaThreadGetLimit", "cuCtxSetLimit", "cuCtxGetLimit"},
                                   node.text) &&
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
        finding.fix = hasWaits ? Fix{"remove the call", {*edit}, {"the device-side waits go too"}}
                               : Fix{"remove the call: no device code waits", {*edit}};
      else
        finding.manual =
            isStillNeeded
                ? "device code still waits; remove the call once it no longer does"
                : "the value is read, or the call is put together by a macro; remove the call and what uses it";
      if (llvm::any_of(*call, [](const Node *node) {
            return node->kind == Node::Kind::If && mayTestCapability(node->children[0]);
          }))
        finding.doubt(fmt::format("unless the test above keeps it from sm_{} and later", kHopper));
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
    addLegacyMode(project, api, findings);
    addDepthLimits(project, api, hasWaits, findings);
  }
  return findings;
}

} // namespace

Rule deviceSync() { return {check}; }

} // namespace culift::rules
