#pragma once

#include "text/tokens.h"

#include <optional>
#include <span>
#include <vector>

namespace culift {

/// The index of the bracket that closes the (, [, { or < at `open`.
std::optional<size_t> closingBracket(std::span<const Token> tokens, size_t open);
/// The index of the bracket that opens the ) or ] at `close`.
std::optional<size_t> openingBracket(std::span<const Token> tokens, size_t close);
/// The tokens of each argument of the call whose ( is at `open`.
std::vector<std::span<const Token>> argumentsAt(std::span<const Token> tokens, size_t open);
/// The index at which the object of the . or -> at `accessor` starts, if that can be told from the tokens.
std::optional<size_t> startOfObject(std::span<const Token> tokens, size_t accessor);
/// From behind the name that is declared at `name` to the end of its block, or for a parameter to that of its function.
Span scopeAfterName(std::span<const Token> tokens, size_t name);
/// The index of the token that starts at `offset`.
std::optional<size_t> tokenAt(std::span<const Token> tokens, uint32_t offset);

} // namespace culift
