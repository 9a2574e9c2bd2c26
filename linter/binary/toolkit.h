#pragma once

#include "model/binary_facts.h"

#include <optional>
#include <vector>

// Dates the parts of a CUDA toolkit from their contents. Nothing is run: a project may name any program as its nvcc.
namespace culift {

/// With links resolved; unchanged if it does not exist.
Path resolvedPath(Path path);

/// The release of nvcc, ptxas or another of the toolkit's programs.
std::optional<Version> releaseOfProgram(Path program);
/// The program behind `nvcc`, if that is a link or a distribution's two-line script; else `nvcc` itself.
Path realCompiler(Path nvcc);

/// The runtime headers in an include folder.
std::optional<ToolkitPart> headersIn(Path folder);
/// The runtime in a library folder, or the one that `path` itself is.
std::optional<ToolkitPart> runtimeAt(Path path);

/// nvcc first, then the programs, headers and runtime that it would use. Empty if `nvcc` carries no release.
std::vector<ToolkitPart> partsOfToolkit(Path nvcc);

} // namespace culift
