#include "cli/subcommand.h"
#include "model/error.h"

namespace culift {

Subcommand inspectCommand() {
  return {"inspect", "", {}, []() -> llvm::Expected<Outcome> { return failure("not implemented"); }};
}

} // namespace culift
