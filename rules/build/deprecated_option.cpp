#include "rules/rewrite/option_findings.h"

namespace culift::rules {

Rule deprecatedOption() {
  return {{.name = "deprecated-option",
           .summary = "The build passes nvcc an option that the target accepts with a warning.",
           .why = "The build works, but a later release may reject the option.\n\n"
                  "The fix drops the option or writes its successor. It is unsafe if the program may work "
                  "differently, or if the toolkit in `--from` does not know the successor.",
           .language = "make",
           .before = "NVCCFLAGS = --relaxed-constexpr --default-stream null\n",
           .after = "NVCCFLAGS = --expt-relaxed-constexpr --default-stream legacy\n"},
          [](const Project &project) { return findOldOptions(project, Severity::Warning); }};
}

} // namespace culift::rules
