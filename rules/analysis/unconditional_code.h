#pragma once

#include "text/tokens.h"

namespace culift {

/// The tokens of a file's code that stand under at most `guards` of #if, #ifdef or #ifndef. Directives are left out.
std::vector<Token> tokensOutsideConditions(const Files &files, Path file, int guards = 0);

} // namespace culift
