#include "model/binary_facts.h"
#include "model/build_facts.h"
#include "model/source_facts.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const std::vector<Gap> *gaps : {&project.build.gaps, &project.sources.gaps, &project.binaries.gaps})
    for (const Gap &gap : *gaps)
      findings.push_back({.severity = Severity::Note, .span = gap.span, .subject = gap.reason, .message = gap.reason});
  return findings;
}

} // namespace

Rule incompleteRead() { return {check}; }

} // namespace culift::rules
