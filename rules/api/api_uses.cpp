#include "rules/api/api_uses.h"

#include "program/unit_headers.h"
#include "text/file_index.h"

#include <algorithm>
#include <map>
#include <set>

#include "knowledge/table.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

bool isStillDeclared(const Api &api, const Unit &unit) {
  static const PatternTable table("still-declared");
  const Row *row = table.find(api.name);
  return row &&
         ((*row)["header"].empty()
              ? unit.defines((*row)["macro"])
              : llvm::is_contained(llvm::map_range(unit.includes, std::mem_fn(&Include::name)), (*row)["header"]));
}

bool fitsKind(const Api &api, const Unit &unit, const Reference &reference) {
  // A field is also named without an object, as in &cudaDeviceProp::clockRate.
  if (api.kind == Api::Kind::Header || (api.kind != Api::Kind::Field && reference.kind == Reference::Kind::Field))
    return false;
  // Intrinsics have everyday names, such as saturate, and only nvcc declares them.
  return api.library != "device" || (unit.isCuda && reference.isCall);
}

} // namespace

bool mayBeNamesake(const Project &project, const Unit &unit, const Reference &reference) {
  const llvm::StringRef name = reference.name;
  if (reference.kind != Reference::Kind::Name || !name.contains("::") ||
      reference.qualified.length > reference.span.length)
    return false;
  if (name.ends_with("::min") || name.ends_with("::max"))
    return true;
  return name.starts_with("thrust::") && std::ranges::any_of(filesOf(unit), [&](Path file) {
           return llvm::any_of(indexOf(project.files, file).usings, [&](llvm::StringRef used) {
             return used == "std" || (used.consume_front("std::") && used == name.rsplit("::").second);
           });
         });
}

std::vector<ApiUse> apiUses(const Project &project, llvm::function_ref<bool(const Api &)> wanted) {
  std::map<std::string_view, std::optional<std::pair<Api, Successor>>> known;
  std::set<std::tuple<Span, std::string_view, Condition, bool>> seen;
  std::vector<ApiUse> uses;
  for (const Unit &unit : project.sources.units)
    for (const Reference &reference : unit.references) {
      if (reference.kind != Reference::Kind::Name && reference.kind != Reference::Kind::Field)
        continue;
      const auto [entry, isNew] = known.try_emplace(reference.name);
      if (const std::optional<Api> api = isNew ? findApi(reference.name) : std::nullopt; api && wanted(*api))
        entry->second.emplace(*api, successorOf(*api));
      if (!entry->second)
        continue;
      const auto &[api, successor] = *entry->second;
      if (successor.rule.empty() && fitsKind(api, unit, reference) && !isStillDeclared(api, unit) &&
          !mayBeNamesake(project, unit, reference) &&
          seen.emplace(reference.span, api.name, unit.condition, reference.isUncertain).second)
        uses.push_back({unit, reference, api, successor});
    }
  return uses;
}

std::string removalPhrase(const Api &api) {
  return fmt::format("was removed {} CUDA {}", api.isRemovalExact() ? "in" : "by", api.removed->str());
}

Finding removalFinding(const Api &api, const Successor &successor, Version target) {
  Finding finding = {.subject = std::string(api.name), .since = api.removed};
  if (api.isRemovedIn(target)) {
    finding.message = fmt::format("'{}' {}; {}", api.name, removalPhrase(api), successor.advice);
    return finding;
  }
  finding.severity = Severity::Warning;
  finding.message = fmt::format("'{}' was removed after CUDA {} and by {}, so {} may lack it; {}", api.name,
                                api.lastSeen->str(), api.removed->str(), target.str(), successor.advice);
  return finding;
}

Finding deprecationFinding(const Api &api, const Successor &successor) {
  return {.severity = Severity::Warning,
          .subject = std::string(api.name),
          .message = fmt::format("'{}' is deprecated as of CUDA {}{}; {}", api.name, api.deprecated->str(),
                                 api.removed ? " and gone from " + api.removed->str() : "", successor.advice),
          .since = api.deprecated};
}

void weighCertainty(const Reference &reference, Finding &finding) {
  if (!reference.isUncertain)
    return;
  finding.doubt(reference.kind == Reference::Kind::Field
                    ? fmt::format("if this object is a {}", reference.name.substr(0, reference.name.rfind("::")))
                    : "unless a header that could not be read declares it");
}

} // namespace culift
