#include "cli/subcommand.h"
#include "model/error.h"

namespace culift {

Subcommand explainCommand() {
  return {"explain", "", {}, []() -> llvm::Expected<Outcome> { return failure("not implemented"); }};
}

} // namespace culift
