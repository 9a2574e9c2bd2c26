#include "knowledge/api.h"
#include "rules/rule.h"
#include "rules/warp_calls/synced_warp_calls.h"

#include <algorithm>
#include <map>

#include "model/file_kinds.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// The first architecture whose lanes are scheduled apart, and for which the old forms do not build.
constexpr int kVolta = 70;

bool reachesVolta(const std::vector<int> &architectures) {
  return !architectures.empty() && architectures.back() >= kVolta;
}

/// Code that a test of __CUDA_ARCH__ keeps from the newer GPUs has been dealt with already.
bool matters(const Unit &unit, const Reference &reference) {
  return !reference.isUncertain && !reference.passes.architectures.empty() &&
         reachesVolta(reference.passes.architectures) == reachesVolta(unit.architectures);
}

bool isIntegral(llvm::StringRef type) {
  if (!type.consume_front("unsigned "))
    type.consume_front("signed ");
  return llvm::is_contained({"bool", "char", "short", "int", "long", "long long"}, type);
}

std::optional<Row> warpCall(const Reference &reference) {
  if (reference.kind != Reference::Kind::Name)
    return std::nullopt;
  const std::vector<Row> rows = findRows("warp-calls", reference.name);
  // "any" and "all" are everyday words, which a missing header may well define.
  if (rows.empty() || (rows[0]["kind"] == "bool" && (!reference.onDevice || reference.arguments.size() != 1 ||
                                                     !isIntegral(reference.arguments[0].type))))
    return std::nullopt;
  return rows[0];
}

/// The old shuffles are not even declared for the newer GPUs, which only a template does not notice until it is used.
/// Votes and inline PTX are rejected only by ptxas.
bool escapesRejection(const WarpCallUse &use) {
  const Reference &reference = *use.reference;
  const std::optional<Row> row = warpCall(reference);
  const Function *function = reference.function < 0 ? nullptr : &use.unit->functions[reference.function];
  const bool mayBeTemplate = function && (function->templateHeader || function->isMember);
  return reference.isUnemitted && (!row || (*row)["kind"] != "shuffle" || mayBeTemplate);
}

/// One asm statement in a macro may be given a different text by each use.
std::vector<Span> spellingOf(const Reference &reference) {
  std::vector<Span> spans = {reference.span};
  if (reference.kind == Reference::Kind::Assembly)
    for (const Argument &literal : reference.arguments)
      spans.push_back(literal.span);
  return spans;
}

struct Call {
  Span span;
  std::string name;
  std::string replacement;
};

void report(const Project &project, const std::vector<WarpCallUse> &uses, const Call &call, const WarpMask &mask,
            llvm::Expected<std::vector<Edit>> edits, std::vector<Finding> &findings) {
  const Version successorsSince = *findApi("__shfl")->deprecated;
  Finding finding = {.span = call.span, .subject = call.name};
  if (edits) {
    finding.fix = {fmt::format("use '{}' with {} mask", call.replacement, mask.isFull() ? "the full" : "a derived"),
                   std::move(*edits)};
    finding.fix->assume(mask.assumption);
    if (project.settings.from && *project.settings.from < successorsSince)
      finding.fix->assume(fmt::format("CUDA {} or later builds it", successorsSince.str()));
  } else {
    finding.manual = fmt::format("{}\nUse '{}', and give it the mask of the lanes that take part.",
                                 llvm::toString(edits.takeError()), call.replacement);
  }
  // A header that nothing includes cannot tell what is used, but the sources that share its code can.
  const auto isSource = [](const WarpCallUse &use) { return !use.unit->isLoneHeader(); };
  const bool isInSource = llvm::any_of(uses, isSource);
  for (const WarpCallUse &use : uses) {
    const auto &[unit, reference] = use;
    const std::vector<int> &architectures = reference->passes.architectures;
    const bool fails = reachesVolta(architectures) && !escapesRejection(use) && (isSource(use) || !isInSource);
    finding.severity = fails ? Severity::Error : Severity::Warning;
    finding.message =
        fails ? fmt::format("'{}' has no lane mask and does not build for sm_{}: CUDA {} replaced it with '{}', which "
                            "sm_{} and later require",
                            call.name, *std::ranges::lower_bound(architectures, kVolta), successorsSince.str(),
                            call.replacement, kVolta)
              : fmt::format("'{}' was deprecated in CUDA {} and does not build for sm_{} or later; use '{}'", call.name,
                            successorsSince.str(), kVolta, call.replacement);
    findings.push_back(finding);
    findings.back().under(unit->condition);
  }
}

std::vector<Finding> check(const Project &project) {
  std::map<std::vector<Span>, std::vector<WarpCallUse>> usesBySpelling;
  for (const Unit &unit : project.sources.units)
    for (const Reference &reference : unit.references)
      if ((reference.kind == Reference::Kind::Assembly || warpCall(reference)) && matters(unit, reference))
        usesBySpelling[spellingOf(reference)].push_back({&unit, &reference});

  std::vector<Finding> findings;
  WarpMasks masks(project);
  for (const std::vector<WarpCallUse> &uses : llvm::make_second_range(usesBySpelling)) {
    const Reference &first = *uses.front().reference;
    if (const std::optional<Row> row = warpCall(first)) {
      const WarpMask mask = masks.maskFor(uses);
      report(project, uses, {first.span, first.name, std::string((*row)["replacement"])}, mask,
             syncCall(project.files, first, *row, mask), findings);
      continue;
    }
    for (const WarpInstruction &instruction : unsyncedInstructionsIn(project.files, first)) {
      const WarpMask mask = masks.maskFor(uses);
      const std::string synced = std::string(instruction.name).insert(instruction.opcode.length, ".sync");
      report(project, uses, {instruction.opcode, instruction.name, synced}, mask,
             syncInstruction(project.files, first, instruction, mask), findings);
    }
  }
  return findings;
}

} // namespace

Rule unsyncedWarpCall() { return {check}; }

} // namespace culift::rules
