#include "cli/subcommand.h"
#include "model/error.h"

namespace culift {

Subcommand validateCommand() {
  return {"validate", "", {}, []() -> llvm::Expected<Outcome> { return failure("not implemented"); }};
}

} // namespace culift
