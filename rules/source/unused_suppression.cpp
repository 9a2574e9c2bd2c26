#include "rules/rule.h"

namespace culift::rules {

/// It has no check: its findings depend on those of every other rule, so Suppressions makes them once all have run.
Rule unusedSuppression() {
  return {{.name = "unused-suppression",
           .summary = "A suppression comment silences nothing, or is written wrongly.",
           .why = "A `culift: ignore` comment that outlives its finding would hide the next one on that line. A "
                  "comment with a misspelt rule, or a block that never ends, does not do what its writer meant.\n\n"
                  "The fix removes a comment that is wholly unused. It is unsafe, since a run with another `--to` "
                  "may need the comment. One for a rule that `--select` or `--ignore` leaves out is not reported.",
           .language = "cuda",
           .before = "void finish() {\n  cudaDeviceSynchronize(); // culift: ignore[removed-api]\n}\n",
           .after = "void finish() {\n  cudaDeviceSynchronize();\n}\n"}};
}

} // namespace culift::rules
