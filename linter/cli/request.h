#pragma once

#include "cli/subcommand.h"
#include "model/finding.h"
#include "model/settings.h"
#include "project/baseline.h"
#include "project/patterns.h"

namespace culift {

/// The flags that every command which reads a project shares, as typed.
struct ProjectFlags {
  std::vector<std::string> paths, select, ignore, exclude, gpus, includeDirectories, defines;
  std::string to, from, format, failOn, baseline, buildDirectory, jobs;
  bool noCache = false, compile = false, fetchToolkit = false, exhaustive = false, all = false;

  std::vector<Flag> flags();
};

/// Rules that are not reported in some of the files.
struct IgnoredByPath {
  Patterns files;
  std::vector<std::string> rules;
};

/// Flags and config, checked and merged.
struct Request {
  Settings settings;
  std::vector<Path> paths; ///< Only findings that touch these are reported.
  std::vector<std::string> select, ignore;
  std::vector<IgnoredByPath> ignoredByPath;
  Patterns excluded;
  Baseline baseline;
  Path config; ///< Empty if there is none.
  std::string format = "text";
  Severity failOn = Severity::Error;
  bool compiles = false;
  bool mayFetch = false;
  std::string arguments; ///< The flags and paths that say what the project is, quoted, each after a blank.
  bool showsAll = false; ///< Each place on its own, where text would fold those of one cause.

  bool runs(std::string_view rule) const;
};

/// A baseline that is about to be written anew is not read, and need not exist.
enum class BaselineUse { Read, Replace };

llvm::Expected<Request> makeRequest(const ProjectFlags &flags, BaselineUse baseline = BaselineUse::Read);

} // namespace culift
