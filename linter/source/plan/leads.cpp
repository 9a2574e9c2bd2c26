#include "source/plan/leads.h"

#include "knowledge/api.h"
#include "knowledge/watched_names.h"
#include "source/plan/questions.h"
#include "text/file_index.h"

namespace culift {
namespace {

/// Whether the finding or the fix for it may change with what other units that read its file show.
bool concernsOtherUnits(const Files &files, const Reference &reference, Version target) {

  const std::optional<Api> api = findApi(reference.name);
  if (!api || (api->library == "device" && (!reference.onDevice || reference.isUncertain)) ||
      !(api->isRemovedIn(target) || api->warnsIn(target)))
    return reference.kind == Reference::Kind::Assembly;
  const auto isItsUsing = [&](llvm::StringRef used) {
    return used.contains("::") && llvm::StringRef(reference.name).ends_with(used.rsplit("::").second);
  };
  // Each file that spells such a type has a question of its own.
  if (successorOf(*api).fix == Successor::Fix::Retype)
    return false;
  return reference.isUncertain || llvm::any_of(indexOf(files, reference.span.file).usings, isItsUsing) ||
         !successorOf(*api).isLocal();
}

} // namespace

void Leads::learnFrom(const Unit &unit, bool isLoneHeader) {
  for (const Include &include : unit.includes)
    if (include.resolved.empty() && findApi(include.name))
      filesOfBuild_.insert(include.span.file);
    else if (isCcclHeader(include.name))
      filesWithCccl_.insert(include.span.file);
  // A test that goes another way on a newer GPU makes it unsafe to raise any list that it is compiled for.
  std::map<Span, Span> taken;
  for (const ArchitectureChoice &choice : unit.architectureChoices)
    if (choice.architecture != 0 && taken.try_emplace(choice.group, choice.branch).first->second != choice.branch)
      filesOfBuild_.insert(choice.group.file);
  for (const Reference &reference : unit.references) {
    const std::optional<Api> api = findApi(reference.name);
    if (isWatchedNamespace(llvm::StringRef(reference.name).split("::").first))
      filesWithCccl_.insert(reference.span.file);
    const bool isDeviceOnly = reference.kind == Reference::Kind::Assembly || (api && api->library == "device");
    if (concernsOtherUnits(files_, reference, settings_.to))
      (isDeviceOnly ? deviceFiles_ : filesOfInterest_).insert(reference.span.file);
    // The fixes of these look at all that calls or launches the code, which takes a unit that includes it.
    if (reference.kind == Reference::Kind::Variable) {
      concernAll_ |= !isLoneHeader;
      filesOfInterest_.insert(reference.span.file);
      neededNames_.emplace(reference.name.substr(reference.name.rfind(':') + 1));
    }
    if (api && reference.onDevice && !reference.isUncertain && reference.function >= 0 && api->library == "device" &&
        api->isRemovedIn(settings_.to)) {
      const Function &function = unit.functions[reference.function];
      for (const Function &each : unit.functions)
        if (!each.isInternal && (&each == &function || llvm::any_of(each.kernels, [&](const std::string &kernel) {
              return llvm::is_contained(function.kernels, kernel);
            })))
          (each.space == Function::Space::Kernel ? neededNames_ : deviceNames_)
              .emplace(each.name.substr(each.name.rfind(':') + 1));
    }
  }
  for (const DeviceNeed &need : unit.deviceNeeds) {
    if (settings_.isSlice() && !llvm::is_contained(settings_.slice, need.span.file) && need.kernel.empty())
      continue;
    filesOfInterest_.insert(need.span.file);
    const llvm::StringRef name =
        llvm::StringRef(need.symbol.name).take_until([](char c) { return c == '<' || c == '('; });
    if (need.use != DeviceNeed::Use::RuntimeCall)
      neededNames_.emplace(name.substr(name.rfind(':') + 1));
  }
}

bool Leads::concernIncluders(Path file, Language language) const {
  const auto isMentioned = [&](const std::string &name) { return indexOf(files_, file).mentions(name); };
  if (filesOfInterest_.contains(file))
    return true;
  if (deviceFiles_.contains(file))
    return language == Language::Cuda;
  return llvm::any_of(neededNames_, isMentioned) ||
         (language == Language::Cuda && llvm::any_of(deviceNames_, isMentioned));
}

} // namespace culift
