#include "cli/subcommand.h"
#include "model/error.h"

namespace culift {

Subcommand fixCommand() {
  return {"fix", "", {}, []() -> llvm::Expected<Outcome> { return failure("not implemented"); }};
}

} // namespace culift
