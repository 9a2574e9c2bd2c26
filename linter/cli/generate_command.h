#pragma once

#include "cli/subcommand.h"

namespace culift {

Subcommand generateCommand();

} // namespace culift
