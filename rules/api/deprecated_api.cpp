#include "code/version_guard.h"
#include "rules/api/api_uses.h"
#include "rules/api/fixes/fixer.h"
#include "rules/api/fixes/headers.h"
#include "rules/api/warnings_as_errors.h"
#include "rules/rule.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// Every place that names a vector type or the function that makes one.
struct VectorPlaces {
  std::map<Span, std::string> names;
  std::string obstacle;
};

VectorPlaces placesOf(const Project &project, std::string_view type) {
  const std::string maker = fmt::format("make_{}", type);
  VectorPlaces places;
  for (const Unit &unit : project.sources.units) {
    if (std::ranges::find(unit.functions, maker, &Function::name) != unit.functions.end())
      places.obstacle = fmt::format("the project overloads {}, so rename those and the type together", maker);
    for (const Reference &reference : unit.references) {
      if (reference.name != type && reference.name != maker)
        continue;
      places.names[reference.span] = reference.name;
      if (reference.isPasted)
        places.obstacle = "the name is also made with ##, so rename the type and change that macro together";
    }
  }
  return places;
}

/// The successor is another type, so all uses in the project change together, under one finding.
Draft retype(const Project &project, const ApiUse &first) {
  const std::string_view type = first.api.name;
  const std::string &successor = first.successor.replacement;
  const VectorPlaces places = placesOf(project, type);
  Draft draft = {deprecationFinding(first.api, first.successor)};
  draft.finding.span = first.reference.span;
  weighWarningsAsErrors(project, first.unit, draft.finding);
  draft.finding.under(first.unit.condition);
  Fix fix = {fmt::format("use '{}' throughout", successor), {}, {std::string(first.successor.assumption)}};
  const std::optional<VersionTest> test = versionTest(first.api.library, *first.successor.since);
  const Helper oldNames = {.code = fmt::format("#if {0}\n#define {1} {2}\n#define make_{1} make_{2}\n#endif\n",
                                               test->below(), successor, type),
                           .header = std::string(test->header)};
  const bool keepsOldToolkit = project.settings.from && needsGuard(project.settings, first.successor.since);
  for (const auto &[span, name] : places.names) {
    fix.edits.push_back({span, name == type ? successor : "make_" + successor});
    if (span != first.reference.span)
      draft.finding.related.push_back({span, fmt::format("'{}' is also used here", name)});
    if (keepsOldToolkit)
      draft.helpers.emplace_back(span, oldNames);
  }
  if (!project.settings.from)
    fix.assume(fmt::format("the code need not build before CUDA {}", first.successor.since->str()));
  if (places.obstacle.empty())
    draft.finding.fix = std::move(fix);
  draft.finding.manual = places.obstacle;
  return draft;
}

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  const auto isDeprecated = [&](const Api &api) {
    return api.warnsIn(target) && !api.isRemovedIn(target) && !api.mayBeRemovedIn(target);
  };
  NearbyTokens tokens(project.files);
  std::vector<Draft> drafts;
  std::map<std::string_view, const ApiUse *> vectorTypes;
  const std::vector<ApiUse> uses = apiUses(project, isDeprecated);
  for (const ApiUse &use : uses) {
    // A doubtful deprecation is not worth even a note.
    if (use.reference.isUncertain)
      continue;
    if (use.successor.fix == Successor::Fix::Retype) {
      const auto rank = [](const ApiUse &each) { return std::tuple(each.unit.condition.rank(), each.reference.span); };
      if (const ApiUse *&first = vectorTypes[use.api.name]; !first || rank(use) < rank(*first))
        first = &use;
      continue;
    }
    Draft draft = {deprecationFinding(use.api, use.successor)};
    draft.finding.span = use.reference.span;
    proposeFix({project, tokens, use, draft});
    weighWarningsAsErrors(project, use.unit, draft.finding);
    draft.finding.under(use.unit.condition);
    drafts.push_back(std::move(draft));
  }
  for (const auto &[name, first] : vectorTypes)
    drafts.push_back(retype(project, *first));
  for (const HeaderUse &use : headerUses(project, isDeprecated))
    drafts.push_back({withHeaderFix(project, use, deprecationFinding(use.api, use.successor))});
  return addPrerequisites(project, std::move(drafts));
}

} // namespace

Rule deprecatedApi() { return {check}; }

} // namespace culift::rules
