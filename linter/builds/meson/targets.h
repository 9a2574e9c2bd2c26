#pragma once

#include "builds/python/value.h"

namespace culift::meson {

using Options = std::map<std::string, python::Value>;

/// What holds for all targets of a project.
struct ProjectSettings {
  Options options;
  /// By language.
  std::map<std::string, Words> compileFlags, linkFlags;
};

/// Takes "cuda_std=c++14" and the like, as a list or a dictionary.
void setOptions(Options &options, const python::Value &settings);
/// Each known relative path, taken from the folder.
Words pathsFrom(Path folder, Words paths);

enum class TargetKind { Program, StaticLibrary, SharedLibrary };

struct BuiltTarget {
  std::vector<Words> commands;
  /// What a target that links with it passes to the linker. It is kept as the `link_args` of a dependency.
  Words linkInputs;
  bool hasCuda = false;
};

/// The commands behind a call of executable() or its kin in `folder`. `output` has no prefix or suffix yet.
BuiltTarget buildTarget(const ProjectSettings &settings, const python::Call &call, TargetKind kind, Path folder,
                        Path output);

} // namespace culift::meson
