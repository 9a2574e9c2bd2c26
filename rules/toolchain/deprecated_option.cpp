#include "rules/rule.h"
#include "rules/toolchain/option_findings.h"

namespace culift::rules {

Rule deprecatedOption() {
  return {[](const Project &project) { return findOldOptions(project, Severity::Warning); }};
}

} // namespace culift::rules
