#include "model/binary_facts.h"
#include "model/build_facts.h"
#include "model/source_facts.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  std::map<std::string, std::vector<const Gap *>> byCause;
  std::vector<Finding> findings;
  const auto report = [&](const Gap &gap) -> Finding & {
    return findings.emplace_back(Finding{.severity = Severity::Note,
                                         .span = gap.span,
                                         .subject = gap.reason,
                                         .message = gap.reason,
                                         .isUnread = gap.isTotal});
  };
  for (const std::vector<Gap> *gaps : {&project.build.gaps, &project.sources.gaps, &project.binaries.gaps})
    for (const Gap &gap : *gaps)
      if (gap.isTotal)
        report(gap);
      else
        byCause[gap.cause.empty() ? gap.reason : gap.cause].push_back(&gap);
  for (const auto &[cause, gaps] : byCause) {
    Finding &finding = report(*gaps.front());
    if (gaps.size() == 1)
      continue;
    finding.message = cause;
    for (const Gap *gap : gaps)
      if (gap != gaps.front() || gap->reason != cause)
        finding.related.push_back({gap->span, gap->reason});
  }
  return findings;
}

} // namespace

Rule incompleteRead() { return {check}; }

} // namespace culift::rules
