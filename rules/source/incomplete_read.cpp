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

Rule incompleteRead() {
  return {{.name = "incomplete-read",
           .summary = "A file or folder could not be fully read, so problems in it may be missed.",
           .why = "culift reads a project without building it. A header may be missing, a value may come from a "
                  "command that culift does not run, or an object may be damaged. All that could be read is still "
                  "checked, and what is unknown never raises an error.\n\n"
                  "The note does not change the exit status, and the summary counts these files even if the rule is "
                  "ignored. Name the folder of a missing header with `-I`, fetch submodules, or give a configured "
                  "build with `-p`.",
           .language = "sh",
           .before = "culift check --to 13.0\n",
           .after = "git submodule update --init\nculift check --to 13.0 -I third_party/include\n"},
          check};
}

} // namespace culift::rules
