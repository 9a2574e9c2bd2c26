#include "code/prerequisites.h"
#include "knowledge/api.h"
#include "knowledge/declaring_headers.h"
#include "knowledge/releases.h"
#include "program/unit_headers.h"
#include "rules/api/api_uses.h"
#include "rules/rule.h"
#include "text/file_index.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

namespace culift::rules {
namespace {

bool isCccl(std::string_view header) { return header.starts_with("thrust/") || header.starts_with("cub/"); }

/// The Thrust and CUB headers of a unit. Empty if the tables cannot tell what the unit gets from them.
std::vector<std::string_view> judgedHeaders(const Project &project, const Unit &unit) {
  UnitHeaders headers = headersOf(project, unit);
  std::erase_if(headers.toolkit, [&](std::string_view header) {
    const std::optional<Api> api = findApi(header);
    return !isCccl(header) || (api && api->isRemovedIn(project.settings.to));
  });
  const bool hasOwnCopy = std::ranges::any_of(
      unit.includes, [](const Include &each) { return isCccl(each.name) && !each.resolved.empty(); });
  if (headers.toolkit.empty() || headers.hasUnknown || hasOwnCopy || unit.defines("THRUST_DEVICE_SYSTEM") ||
      unit.defines("THRUST_HOST_SYSTEM"))
    return {};
  return headers.toolkit;
}

/// The first release from which, up to the target, the headers no longer bring the name.
Version missingSince(std::string_view name, const std::vector<std::string_view> &headers, Version target) {
  Version since = target;
  for (const Release &release : llvm::reverse(releases())) {
    if (release.version >= target)
      continue;
    if (!isSurelyUndeclared(name, headers, release.version))
      break;
    since = release.version;
  }
  return since;
}

/// "cub::DeviceScan" for "cub::DeviceScan::InclusiveSum".
std::string_view outerName(std::string_view name) { return name.substr(0, name.find("::", name.find("::") + 2)); }

void checkUnit(const Project &project, const Unit &unit, std::vector<Draft> &drafts) {
  const Version target = project.settings.to;
  const std::vector<std::string_view> headers = judgedHeaders(project, unit);
  if (headers.empty())
    return;
  std::map<std::string_view, bool> isMissing;
  std::map<std::pair<Path, std::string_view>, size_t> draftOf;
  for (const Reference &reference : unit.references) {
    if (reference.kind != Reference::Kind::Name || reference.isUncertain ||
        reference.name.find("::") == std::string::npos)
      continue;
    const std::string_view name = outerName(reference.name);
    const auto [known, isNew] = isMissing.try_emplace(name);
    if (const std::optional<Api> api = isNew ? findApi(name) : std::nullopt; isNew)
      known->second = !(api && api->isRemovedIn(target)) && isSurelyUndeclared(name, headers, target);
    if (!known->second || mayBeNamesake(project, unit, reference))
      continue;

    const std::string_view header = declaringHeader(name, target);
    const auto [entry, isFirst] = draftOf.try_emplace({reference.span.file, header}, drafts.size());
    if (isFirst) {
      const Version since = missingSince(name, headers, target);
      Finding finding = {
          .span = reference.span,
          .subject = std::string(header),
          .message = fmt::format("'{}' needs <{}>, which the other headers do not include as of CUDA {}; include it",
                                 name, header, since.str()),
          .since = since,
          .fix = Fix{fmt::format("include <{}>", header)}};
      drafts.push_back({finding.under(unit.condition)});
    } else if (reference.span != drafts[entry->second].finding.span) {
      drafts[entry->second].finding.related.push_back({reference.span, fmt::format("'{}' needs it too", name)});
    }
    drafts[entry->second].includes.emplace_back(reference.span, header);
  }
}

/// FLT_MAX and its kin used to come along with CUB's headers.
void checkFloatLimits(const Project &project, const Unit &unit, std::vector<Draft> &drafts) {
  static constexpr std::array<std::string_view, 6> kLimits = {"FLT_MAX", "FLT_MIN", "FLT_EPSILON",
                                                              "DBL_MAX", "DBL_MIN", "DBL_EPSILON"};
  const std::vector<std::string_view> cccl = judgedHeaders(project, unit);
  const std::vector<std::string_view> all = headersOf(project, unit).toolkit;
  const auto bringsLimits = [](const Include &each) {
    return each.name == "cfloat" || each.name == "float.h" || each.name == "values.h" || each.name.starts_with("bits/");
  };
  const auto broughtThem = [&](const Release &release) {
    return release.version < project.settings.to &&
           llvm::any_of(
               cccl, [&](std::string_view header) { return isSurelyDeclared(kLimits[0], header, release.version); });
  };
  if (cccl.empty() || llvm::any_of(unit.includes, bringsLimits) ||
      !isSurelyUndeclared(kLimits[0], all, project.settings.to) || llvm::none_of(releases(), broughtThem))
    return;
  for (const Path file : filesOf(unit)) {
    if (llvm::none_of(kLimits, [&](std::string_view name) { return indexOf(project.files, file).mentions(name); }))
      continue;
    for (const Token &token : tokensOutsideConditions(project.files, file)) {
      if (!llvm::is_contained(kLimits, token.text) || unit.defines(token.text))
        continue;
      const Version since = missingSince(kLimits[0], all, project.settings.to);
      Finding finding{.span = token.span,
                      .subject = "cfloat",
                      .message = fmt::format(
                          "'{}' needs <cfloat>, which the other headers do not include as of CUDA {}; include it",
                          token.text, since.str()),
                      .since = since,
                      .fix = Fix{"include <cfloat>"}};
      drafts.push_back({finding.under(unit.condition), {{token.span, "cfloat"}}});
      break;
    }
  }
}

/// Each fix adds all that its file lacks. One header alone might happen to bring another, until the next release.
void shareIncludes(std::vector<Draft> &drafts) {
  std::map<Path, std::set<std::pair<std::string, Span>>> byFile;
  for (const Draft &draft : drafts)
    for (const auto &[use, header] : draft.includes)
      byFile[use.file].emplace(header, use);
  for (Draft &draft : drafts) {
    draft.includes.clear();
    for (const auto &[header, use] : byFile[draft.finding.span.file])
      draft.includes.emplace_back(use, header);
  }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Draft> drafts;
  for (const Unit &unit : project.sources.units) {
    checkUnit(project, unit, drafts);
    checkFloatLimits(project, unit, drafts);
  }
  shareIncludes(drafts);
  return addPrerequisites(project, std::move(drafts));
}

} // namespace

Rule missingInclude() { return {check}; }

} // namespace culift::rules
