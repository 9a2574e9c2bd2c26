#pragma once

#include "builds/cmake/language/interpreter.h"

namespace culift::cmake {

/// What configure_file() makes of a template, line for line.
TracedText configuredSource(Interpreter &cmake, std::string_view source, bool atOnly);

/// Keeps each file as the first configuration wrote it, and of later ones the macros that they add.
void keepConfiguredFiles(const Interpreter &cmake, const Condition &condition, Generated &generated);

} // namespace culift::cmake
