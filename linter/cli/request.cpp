#include "cli/request.h"

#include "cli/choices.h"
#include "cli/values.h"
#include "knowledge/releases.h"
#include "model/error.h"
#include "model/file_kinds.h"
#include "project/root.h"

#include <unistd.h>

#include "model/rule_info.h"
#include "text/shell_quoting.h"
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

namespace culift {
namespace {

namespace fs = llvm::sys::fs;

/// Links are resolved, since the inventory follows none. A file that is a link keeps its own name.
llvm::Expected<std::vector<Path>> resolvePaths(const std::vector<std::string> &typed) {
  std::vector<Path> paths;
  for (const std::string &text : typed.empty() ? std::vector<std::string>{"."} : typed) {
    llvm::SmallString<256> real;
    std::error_code error = fs::real_path(text, real);
    if (!error && fs::is_directory(real) && access(real.c_str(), R_OK | X_OK) != 0)
      error = llvm::errnoAsErrorCode();
    if (error)
      return failure("cannot read '{}': {}", text, error.message());
    if (fs::is_regular_file(real)) {
      llvm::SmallString<256> folder;
      std::ignore =
          fs::real_path(llvm::sys::path::has_parent_path(text) ? llvm::sys::path::parent_path(text) : ".", folder);
      paths.push_back(Path(folder.str()) / llvm::sys::path::filename(text));
    } else if (fs::is_directory(real)) {
      paths.emplace_back(real.str());
    } else {
      return failure("'{}' is not a regular file or a folder", text);
    }
  }
  return paths;
}

/// A linked source is checked where it really is, if that is in the project.
void preferRealSources(std::vector<Path> &paths, Path root) {
  for (Path &path : paths)
    if (llvm::SmallString<256> real; isSourceFile(path) && !fs::real_path(path.str(), real))
      if (const Path target(real.str()); target.isWithin(root))
        path = target;
}

Path cacheFolder() {
  const char *cacheHome = std::getenv("XDG_CACHE_HOME");
  if (cacheHome && *cacheHome == '/')
    return Path(cacheHome) / "culift";
  llvm::SmallString<256> home;
  return llvm::sys::path::home_directory(home) && home.starts_with("/") ? Path(home.str()) / ".cache/culift" : Path();
}

std::vector<Written> typed(std::string_view flag, const std::vector<std::string> &texts) {
  std::vector<Written> values;
  for (const std::string &text : texts)
    if (!text.empty())
      values.push_back({text, std::string(flag), Path(".")});
  return values;
}

/// The flag's values if it is given, else the config's.
std::vector<Written> either(const std::vector<Written> &flag, const std::vector<Written> &config) {
  return flag.empty() ? config : flag;
}

/// At commas, and as in CMake's and PyTorch's lists of architectures, at semicolons and blanks.
std::vector<Written> splitLists(const std::vector<Written> &lists) {
  std::vector<Written> items;
  for (const Written &list : lists) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(list.text, words, ",; ");
    for (const llvm::StringRef word : words)
      items.push_back({word.str(), list.origin, list.folder});
  }
  return items;
}

/// Git would match a path with nothing, but people write "./old", and the shell completes paths from its own folder.
std::string asPattern(const Written &pattern, Path root) {
  const llvm::StringRef text = pattern.text;
  const Path path = pattern.folder / text;
  const bool isPath = text.contains('/') && fs::exists(path.str()) && !fs::exists(root.str() + "/" + text);
  if (isPath && path != root && path.isWithin(root))
    return "/" + path.relativeTo(root);
  return text.drop_front(text.starts_with("./") ? 1 : 0).str();
}

std::string argumentsOf(const ProjectFlags &flags) {
  // A hook names every file of a commit.
  constexpr size_t kMostPaths = 3;
  std::string arguments;
  const auto add = [&](std::string_view flag, const std::vector<std::string> &values) {
    for (const Written &value : typed(flag, values))
      arguments += fmt::format("{} {}", flag, shellQuoted(value.text));
  };
  add(" --to", {flags.to});
  add(" --from", {flags.from});
  add(" --gpus", flags.gpus);
  add(" --select", flags.select);
  add(" --ignore", flags.ignore);
  add(" --exclude", flags.exclude);
  add(" --baseline", {flags.baseline});
  add(" -p", {flags.buildDirectory});
  add(" -I", flags.includeDirectories);
  add(" -D", flags.defines);
  if (flags.paths.size() <= kMostPaths)
    add("", flags.paths);
  return arguments + (flags.compile ? " --compile" : "");
}

class RequestMaker {
public:
  RequestMaker(Request &request, const ProjectFlags &flags, const Config &config)
      : request_(request), settings_(request.settings), flags_(flags), config_(config) {}

  llvm::Error merge() {
    mergeUpgrade();
    mergeRules();
    mergePatterns();
    mergeCompilerFlags();
    mergeRun();
    return values_.takeError();
  }

private:
  void mergeUpgrade() {
    settings_.to = releases().back().version;
    for (const Written &to : either(typed("--to", {flags_.to}), config_.to))
      settings_.to = values_.target(to);
    for (const Written &from : either(typed("--from", {flags_.from}), config_.from))
      settings_.from = values_.release(from);
    for (const Written &gpu : splitLists(either(typed("--gpus", flags_.gpus), config_.gpus)))
      settings_.gpus.push_back(values_.gpu(gpu));
    std::ranges::sort(settings_.gpus);
    settings_.gpus.erase(std::ranges::unique(settings_.gpus).begin(), settings_.gpus.end());
  }

  std::vector<std::string> rules(const std::vector<Written> &lists) {
    std::vector<std::string> names;
    for (const Written &name : splitLists(lists))
      names.push_back(values_.rule(name));
    return names;
  }

  void mergeRules() {
    request_.select = rules(either(typed("--select", flags_.select), config_.select));
    request_.ignore = rules(config_.ignore);
    if (!flags_.select.empty())
      std::erase_if(request_.ignore,
                    [&](const std::string &rule) { return llvm::is_contained(request_.select, rule); });
    llvm::append_range(request_.ignore, rules(typed("--ignore", flags_.ignore)));
  }

  void mergePatterns() {
    const Path root = settings_.root;
    request_.excluded = Patterns(root);
    for (const std::vector<Written> &patterns : {config_.exclude, typed("--exclude", flags_.exclude)})
      for (const Written &pattern : patterns)
        request_.excluded.add(asPattern(pattern, root));
    for (const PathIgnores &entry : config_.perPathIgnores)
      request_.ignoredByPath.emplace_back(IgnoredByPath{Patterns(root), rules(entry.rules)})
          .files.add(asPattern(entry.pattern, root));
  }

  /// The first include folder and the last definition win, and those are the flags'.
  void mergeCompilerFlags() {
    for (const Written &folder : typed("-I", flags_.includeDirectories))
      settings_.includeDirectories.push_back(values_.folder(folder, /*mustExist=*/true));
    for (const Written &folder : config_.includeDirectories)
      settings_.includeDirectories.push_back(values_.folder(folder, /*mustExist=*/false));
    for (const std::vector<Written> &macros : {config_.defines, typed("-D", flags_.defines)})
      for (const Written &macro : macros)
        settings_.defines.push_back(values_.macro(macro));
    for (const Written &folder : either(typed("-p", {flags_.buildDirectory}), config_.buildDirectory))
      settings_.buildDirectory = values_.folder(folder, /*mustExist=*/!flags_.buildDirectory.empty());
  }

  void mergeRun() {
    for (const Written &format : typed("--format", {flags_.format}))
      request_.format = values_.oneOf(format, formatNames());
    for (const Written &level : either(typed("--fail-on", {flags_.failOn}), config_.failOn))
      request_.failOn = values_.oneOf(level, failureLevels()) == "warning" ? Severity::Warning : Severity::Error;
    settings_.jobs = llvm::hardware_concurrency().compute_thread_count();
    for (const Written &jobs : typed("--jobs", {flags_.jobs}))
      settings_.jobs = values_.jobs(jobs);
    for (const Written &compile : config_.compile)
      request_.compiles = values_.oneOf(compile, {"true", "false"}) == "true";
    request_.compiles |= flags_.compile;
    request_.mayFetch = flags_.fetchToolkit;
    request_.showsAll = flags_.all;
    request_.arguments = argumentsOf(flags_);
    settings_.exhaustive = flags_.exhaustive || request_.compiles;
    if (!flags_.noCache)
      settings_.cacheDirectory = cacheFolder();
  }

  Request &request_;
  Settings &settings_;
  const ProjectFlags &flags_;
  const Config &config_;
  ValueReader values_;
};

} // namespace

std::vector<Flag> ProjectFlags::flags() {
  return {{"PATH", "", "Files or folders to report on (default: .); the whole project is still read", &paths},
          {"--to", "X.Y", "The CUDA release to move to (default: the newest known)", &to},
          {"--from", "X.Y", "The release being left; safe fixes still build with it", &from},
          {"--gpus", "sm_NN,...", "GPUs that must keep working", &gpus},
          {"--format", "FORMAT", "text (the default), concise, json, sarif, github, gitlab or html", &format},
          {"--select", "RULE,...", "Run only these rules", &select},
          {"--ignore", "RULE,...", "Leave out these rules", &ignore},
          {"--exclude", "PATTERN", "Leave out these files, written as in .gitignore", &exclude},
          {"--baseline", "FILE", "Leave out the findings recorded in this file", &baseline},
          {"--fail-on", "LEVEL", "The severity that gives status 1: error (the default) or warning", &failOn},
          {"-p", "BUILD_DIR", "The folder that holds compile_commands.json", &buildDirectory},
          {"-I", "DIR", "An extra include folder", &includeDirectories},
          {"-D", "NAME[=VALUE]", "An extra macro", &defines},
          {"-j,--jobs", "N", "Units to parse at once (default: all cores)", &jobs},
          {"--compile", "", "Also ask the target's nvcc about each unit", &compile},
          {"--fetch-toolkit", "", "Put NVIDIA's packages into the cache if that nvcc is not installed", &fetchToolkit},
          {"--all", "", "Show every place of a cause in full", &all},
          {"--exhaustive", "", "Parse every unit, also those whose text can hold no finding", &exhaustive},
          {"--no-cache", "", "Neither read nor write the cache", &noCache}};
}

bool Request::runs(std::string_view rule) const {
  if (rule == kCompilerRule && !compiles)
    return false;
  return (select.empty() || llvm::is_contained(select, rule)) && !llvm::is_contained(ignore, rule);
}

llvm::Expected<Request> makeRequest(const ProjectFlags &flags, BaselineUse baseline) {
  Request request;
  if (llvm::Error error = resolvePaths(flags.paths).moveInto(request.paths))
    return error;
  ProjectPlace place;
  if (llvm::Error error = locateProject(request.paths).moveInto(place))
    return error;
  request.settings.root = place.root;
  request.config = place.config;
  preferRealSources(request.paths, place.root);

  Config config;
  if (!place.config.empty())
    if (llvm::Error error = readConfig(place.config).moveInto(config))
      return error;
  if (llvm::Error error = RequestMaker(request, flags, config).merge())
    return error;

  if (baseline == BaselineUse::Read)
    for (const Written &file : either(typed("--baseline", {flags.baseline}), config.baseline))
      if (llvm::Error error = Baseline::read(file.folder / file.text, place.root).moveInto(request.baseline))
        return error;
  return request;
}

} // namespace culift
