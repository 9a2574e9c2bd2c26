#include "rules/rule.h"

namespace culift::rules {

/// Its findings come from linter/compile, since only that may run a program.
Rule compilerError() { return {}; }

} // namespace culift::rules
