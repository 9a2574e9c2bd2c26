#include "rules/rule.h"
#include "rules/toolchain/option_findings.h"

namespace culift::rules {

Rule removedOption() {
  return {[](const Project &project) { return findOldOptions(project, Severity::Error); }};
}

} // namespace culift::rules
