#pragma once

#include "cli/subcommand.h"
#include "model/finding.h"
#include "model/settings.h"

namespace culift {

/// The flags that every command which reads a project shares, as typed.
struct ProjectFlags {
  std::vector<std::string> paths, select, ignore, gpus, includeDirectories, defines;
  std::string to, from, format, failOn, buildDirectory, jobs;
  bool noCache = false;

  std::vector<Flag> flags();
};

/// Flags and config, checked and merged.
struct Request {
  Settings settings;
  std::vector<Path> paths; ///< Only findings that touch these are reported.
  std::vector<std::string> select, ignore;
  std::string format = "text";
  Severity failOn = Severity::Error;
};

llvm::Expected<Request> makeRequest(const ProjectFlags &flags);

} // namespace culift
