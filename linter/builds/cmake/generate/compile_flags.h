#pragma once

#include "builds/cmake/generate/usage.h"

namespace culift::cmake {

/// The program that compiles a language, as the project names it.
TracedText compilerFor(std::string_view language, const Properties &variables);
/// CMAKE_<LANG>_FLAGS, and those of the build type.
Words languageFlags(std::string_view language, const Properties &variables);
/// Options as CMake hands them to a compiler: SHELL: and LINKER: are taken apart.
void appendOptions(Words &words, Values options);
bool usesDeviceLinkTimeOptimisation(const Target &target);

/// The compiler and the flags that all of a target's sources in one language share.
Words compileFlags(Usage &usage, const Subject &subject);
/// What the properties of one source add to them.
Words sourceFlags(Usage &usage, const Subject &subject, const Properties &source);

} // namespace culift::cmake
