#include "cli/subcommand.h"
#include "model/error.h"

namespace culift {

Subcommand doctorCommand() {
  return {"doctor", "", {}, []() -> llvm::Expected<Outcome> { return failure("not implemented"); }};
}

} // namespace culift
