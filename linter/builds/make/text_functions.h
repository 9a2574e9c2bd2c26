#pragma once

#include "builds/words.h"

#include <optional>

// The functions whose result follows from their arguments alone.

namespace culift::make {

/// Nothing if there is no such function.
std::optional<size_t> textFunctionArity(std::string_view name);
/// `call` is blamed where an unknown argument makes the result unknown.
TracedText callTextFunction(std::string_view name, const Words &arguments, Span call);

} // namespace culift::make
