#pragma once

// The machine that a project is taken to be configured on: Linux x86-64, GCC and the target toolkit.

#include "builds/cmake/project.h"
#include "builds/target_machine.h"

namespace culift::cmake {

class Interpreter;

/// Defines the variables that rules/data/cmake-variables.tsv lists for the event.
void defineVariables(Interpreter &cmake, std::string_view event);
/// Takes CMake to be of that version, if it is newer than the one assumed so far.
void raiseVersion(Interpreter &cmake, const std::string &version);
/// The version of CMake that the folder's cache names. It has no digits if there is none.
std::string versionThatConfigured(const Files &files, Path buildFolder);
void enableLanguage(Interpreter &cmake, const std::string &language);
/// The current values of the variables that commands are made from, and the policy CMP0128 if it is NEW.
Properties generatorVariables(Interpreter &cmake);

/// The toolkit's folder: the one that the project names, if it does.
TracedText toolkitRoot(Interpreter &cmake);

/// The value of CUDA_name_LIBRARY, once a module that sets it has been loaded.
std::optional<TracedText> toolkitLibraryVariable(Interpreter &cmake, std::string_view variable);
/// Whether FindCUDAToolkit has been loaded and provides the target.
bool hasToolkitTarget(Interpreter &cmake, std::string_view name);
/// The library behind `CUDA::member`, traced to `member`. Empty for a target that has only headers.
TracedText libraryOfToolkitTarget(const TracedText &member);

} // namespace culift::cmake
