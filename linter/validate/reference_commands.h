#pragma once

#include "knowledge/table.h"
#include "validate/recipe.h"

namespace culift {

/// The shell command that builds a row of rules/data/reference-programs.tsv into `name`/program, from the folder that
/// holds its sources. `libraries` is the folder of the CUDA runtime, or empty.
std::string commandToBuild(const Row &program, std::string_view name, const Recipe &recipe, Path libraries);

/// Where that command puts the object of `source`.
std::string referenceObject(std::string_view name, std::string_view source);

/// "nvcc", with the flags that every run of it needs.
std::string nvccOf(const Recipe &recipe);

} // namespace culift
