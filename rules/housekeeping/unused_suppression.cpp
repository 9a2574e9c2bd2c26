#include "rules/rule.h"

namespace culift::rules {

/// It has no check: its findings depend on those of every other rule, so Suppressions makes them once all have run.
Rule unusedSuppression() { return {}; }

} // namespace culift::rules
