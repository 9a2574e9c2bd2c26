#pragma once

#include "model/finding.h"
#include "model/source_facts.h"
#include "text/tokens.h"

#include <optional>
#include <span>

namespace culift {

class Files;

/// A static member cannot lie in device memory, so its declaration becomes a function that returns a global, and its
/// definition goes. `name` is the index of the member's name in either. Nothing if it is not one plain declarator.
std::optional<Edit> toAccessor(const Files &files, std::span<const Token> tokens, size_t name, const Variable &member);

} // namespace culift
