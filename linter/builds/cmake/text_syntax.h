#pragma once

#include "builds/cmake/language/syntax.h"
#include "builds/edit/build_syntax.h"

namespace culift::cmake {

/// For list files, and for the JSON of presets.
const BuildSyntax &syntaxOf(Path file);

std::span<const Invocation> invocationsIn(const Files &files, Path file);
/// The command that `place` lies in, or null.
const Invocation *invocationAt(const BuildText &text, Span place);
/// Its name in lower case.
std::string_view commandAt(const BuildText &text, Span place);

} // namespace culift::cmake
