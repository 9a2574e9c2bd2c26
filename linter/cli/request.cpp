#include "cli/request.h"

#include "knowledge/releases.h"
#include "model/error.h"

#include <llvm/Support/FileSystem.h>

namespace culift {

std::vector<Flag> ProjectFlags::flags() {
  return {{"PATH", "", "Files or folders to report on (default: .)", &paths},
          {"--to", "X.Y", "The CUDA release to move to", &to},
          {"--from", "X.Y", "The release being left; safe fixes still build with it", &from},
          {"--gpus", "sm_NN,...", "GPUs that must keep working", &gpus},
          {"--format", "FORMAT", "text, json, sarif, github or html", &format},
          {"--select", "RULE,...", "Run only these rules", &select},
          {"--ignore", "RULE,...", "Leave out these rules", &ignore},
          {"--fail-on", "LEVEL", "The severity that gives status 1: error or warning", &failOn},
          {"-p", "BUILD_DIR", "The folder that holds compile_commands.json", &buildDirectory},
          {"-I", "DIR", "An extra include folder", &includeDirectories},
          {"-D", "NAME[=VALUE]", "An extra macro", &defines},
          {"-j,--jobs", "N", "Units to parse at once (default: all cores)", &jobs},
          {"--no-cache", "", "Neither read nor write the cache", &noCache}};
}

llvm::Expected<Request> makeRequest(const ProjectFlags &flags) {
  const auto items = [](const std::vector<std::string> &lists) {
    std::vector<std::string> all;
    for (const std::string &list : lists)
      for (const llvm::StringRef item : llvm::split(list, ","))
        all.emplace_back(item);
    return all;
  };
  Request request;
  const Path first(flags.paths.empty() ? "." : flags.paths.front());
  request.settings.root = llvm::sys::fs::is_directory(first.str()) ? first : Path(".");
  request.settings.to = Version::parse(flags.to).value_or(releases().back().version);
  request.settings.from = Version::parse(flags.from);
  for (const std::string &gpu : items(flags.gpus))
    request.settings.gpus.push_back(std::stoi(gpu.substr(3)));
  request.settings.defines = flags.defines;
  for (const std::string &folder : flags.includeDirectories)
    request.settings.includeDirectories.emplace_back(folder);
  if (!flags.buildDirectory.empty())
    request.settings.buildDirectory = Path(flags.buildDirectory);
  request.failOn = flags.failOn == "warning" ? Severity::Warning : Severity::Error;
  request.select = items(flags.select);
  request.ignore = items(flags.ignore);
  if (!flags.format.empty())
    request.format = flags.format;
  return request;
}

} // namespace culift
