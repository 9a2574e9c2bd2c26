#include "report/causes.h"

#include "knowledge/api.h"
#include "knowledge/signatures.h"

#include <map>

namespace culift {

std::vector<Cause> causesOf(std::span<const Finding> findings, Grouping grouping) {
  std::vector<Cause> causes;
  std::map<std::tuple<std::string_view, Severity, bool, bool, std::string_view>, size_t> places;
  for (const Finding &finding : findings) {
    const bool isNamed =
        grouping == Grouping::ByName && (findApi(finding.subject) || !oldSignatures(finding.subject).empty());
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
