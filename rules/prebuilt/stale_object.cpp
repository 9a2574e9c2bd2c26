#include "knowledge/binary_interface.h"
#include "rules/prebuilt/binary_faults.h"
#include "rules/rule.h"
#include "text/name_list.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// What such a library needs comes from the old library that it names, and stale-dependency reports that.
bool bringsItsOwnLibraries(const ObjectFacts &object, Version target) {
  return std::ranges::any_of(object.neededLibraries, [&](const std::string &soname) {
    const std::optional<Lifetime> lifetime = lifetimeOfSoname(soname);
    return lifetime && lifetime->isMissingFrom(target);
  });
}

std::optional<Fault> missingSymbols(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  const Version target = project.settings.to;
  std::vector<std::string> missing;
  std::set<std::optional<Version>> removals;
  for (const std::string &symbol : object.undefined)
    if (const std::optional<Lifetime> lifetime = lifetimeOfSymbol(symbol);
        lifetime && lifetime->isMissingFrom(target) && !isDefinedNearby(project, use, symbol)) {
      missing.push_back(symbol);
      removals.insert(lifetime->isGoneBy(target) ? lifetime->goneIn : std::nullopt);
    }
  if (missing.empty())
    return std::nullopt;
  // The user wrote the others, so they say more than those that nvcc added.
  std::ranges::stable_partition(missing, [](const std::string &symbol) { return !symbol.starts_with("__"); });
  const std::optional<Version> since = *removals.begin();
  const std::string reason =
      since ? fmt::format("which CUDA {} and later no longer export", removals.rbegin()->value().str())
            : fmt::format("which CUDA {} does not export yet", target.str());
  return Fault{Severity::Error, missing.front(), fmt::format("needs {}, {}", listOfNames(missing), reason), since};
}

/// The output of a device link names the device runtime that it was linked with, and each release has another name.
std::optional<Fault> otherDeviceRuntime(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  const auto wrapper = std::ranges::find_if(object.undefined, [](llvm::StringRef symbol) {
    return symbol.starts_with("__fatbinwrap_") && symbol.contains("_cuda_device_runtime_");
  });
  const std::vector<Version> releases = object.releases();
  if (wrapper == object.undefined.end() || releases.empty() || releases.back() == project.settings.to ||
      isDefinedNearby(project, use, *wrapper))
    return std::nullopt;
  return Fault{Severity::Error, "libcudadevrt",
               fmt::format("was device-linked with that release's libcudadevrt and needs its '{}', which CUDA {} lacks",
                           *wrapper, project.settings.to.str())};
}

/// Debug builds for sm_11 left the built-in variables as host symbols. Code that emulates CUDA on the CPU has them too.
std::optional<Fault> builtInVariables(const ObjectFacts &object) {
  const auto needs = [&](const char *symbol) { return std::ranges::binary_search(object.undefined, symbol); };
  const bool isFromNvcc = needs("__cudaRegisterFatBinary") || needs("$gpu_registers") ||
                          std::ranges::binary_search(object.defined, "$gpu_registers");
  if (!isFromNvcc || !needs("threadIdx"))
    return std::nullopt;
  return Fault{Severity::Error, "threadIdx",
               "needs 'threadIdx' as a host symbol, as debug builds for sm_11 did, and no current toolkit defines it"};
}

std::optional<Fault> examine(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  if (bringsItsOwnLibraries(object, project.settings.to))
    return std::nullopt;
  if (std::optional<Fault> fault = missingSymbols(project, use, object))
    return fault;
  if (std::optional<Fault> fault = otherDeviceRuntime(project, use, object))
    return fault;
  return builtInVariables(object);
}

} // namespace

Rule staleObject() {
  return {[](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
