#include "report/causes.h"

#include "knowledge/api.h"
#include "knowledge/signatures.h"

#include "model/rule_info.h"
#include <fmt/format.h>
#include <map>

namespace culift {

std::vector<Finding> withNotesFolded(std::span<const Finding> findings) {
  constexpr size_t kMostNotes = 7;
  const auto mayFold = [](const Finding &each) { return each.severity == Severity::Note && !each.isUnread; };
  std::map<std::string_view, size_t> counts, firsts;
  for (const Finding &finding : findings)
    counts[finding.rule] += mayFold(finding) ? 1 : 0;
  std::vector<Finding> folded;
  for (const Finding &finding : findings) {
    const size_t count = counts[finding.rule];
    if (!mayFold(finding) || count <= kMostNotes) {
      folded.push_back(finding);
    } else if (const auto [first, isNew] = firsts.try_emplace(finding.rule, folded.size()); isNew) {
      folded.emplace_back(finding).message += fmt::format(" (and {} more notes of this rule)", count - 1);
    } else {
      std::vector<RelatedPlace> &related = folded[first->second].related;
      related.push_back({finding.span, finding.message});
      related.insert(related.end(), finding.related.begin(), finding.related.end());
    }
  }
  return folded;
}

std::vector<Cause> causesOf(std::span<const Finding> findings, Grouping grouping) {
  std::vector<Cause> causes;
  std::map<std::tuple<std::string_view, Severity, bool, bool, std::string_view>, size_t> places;
  for (const Finding &finding : findings) {
    const bool isNamed = grouping == Grouping::ByName && (finding.rule == kCompilerRule || findApi(finding.subject) ||
                                                          !oldSignatures(finding.subject).empty());
    const auto [place, isNew] =
        places.try_emplace({finding.rule, finding.severity, finding.fix.has_value(),
                            finding.fix && finding.fix->isSafe(), isNamed ? std::string_view(finding.subject) : ""},
                           causes.size());
    if (isNew)
      causes.emplace_back();
    causes[place->second].push_back(&finding);
  }
  return causes;
}

} // namespace culift
