#include "builds/edit/command_edits.h"
#include "knowledge/releases.h"
#include "rules/rule.h"
#include "text/matches.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// A compiler whose name or folder tells its release: g++-4.9, /opt/gcc/5.4/bin, clang++-6.0.
struct NamedCompiler {
  bool isClang = false;
  TracedText release;
  TracedText suffix; ///< "-4.9" in g++-4.9. Empty where a folder tells the release.
};

std::optional<NamedCompiler> compilerNamedBy(const TracedText &path) {
  std::vector<std::string> groups;
  if (!matches(R"(^((.*[-/])?(gcc|g\+\+|clang|clang\+\+)[-/])([0-9]{1,2}(\.[0-9]+)*)(/|$))", path.str(), &groups))
    return std::nullopt;
  return NamedCompiler{groups[3].starts_with("clang"), path.substr(groups[1].size(), groups[4].size()),
                       groups[1].ends_with('-') && groups[6].empty() ? path.substr(groups[1].size() - 1)
                                                                     : TracedText()};
}

std::optional<Finding> checkStep(const Files &files, const Step &step, const Release &target) {
  const Option *option = step.option("compiler-bindir");
  const std::optional<NamedCompiler> compiler = option ? compilerNamedBy(option->value) : std::nullopt;
  // A name that no build file holds is the machine's setting.
  if (!compiler || !compiler->release.origin() || step.option("allow-unsupported-compiler"))
    return std::nullopt;
  const std::string_view family = compiler->isClang ? "Clang" : "GCC";
  const std::string_view oldest = compiler->isClang ? target.oldestClang : target.oldestGcc;
  const std::string_view newest = compiler->isClang ? target.newestClang : target.newestGcc;
  const std::optional<Version> named = Version::parse(compiler->release.str());
  const std::optional<Version> first = Version::parse(oldest), last = Version::parse(newest);
  if (!named || !first || !last || (*first <= *named && named->major <= last->major))
    return std::nullopt;
  const std::string subject = fmt::format("{} {}", family, compiler->release.str());
  Finding finding{.severity = Severity::Warning,
                  .span = compiler->release.origin(),
                  .subject = subject,
                  .message = fmt::format("nvcc is told to use {}, but CUDA {} supports {} {} to {}; name one of those",
                                         subject, target.version.str(), family, oldest, newest),
                  .manual = "which compilers are installed cannot be told from the project\nname another with -ccbin, "
                            "or drop the option; `culift doctor` checks the machine's default compiler"};
  if (const Span suffix = compiler->suffix.origin(); suffix && files.text(suffix) == compiler->suffix.str()) {
    finding.manual.clear();
    finding.fix = {"use the compiler of that name without a release",
                   {{suffix, ""}},
                   {fmt::format("it is installed, and is {} {} to {}", family, oldest, newest)}};
  }
  return finding.under(step.command.condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Step &step : project.build.steps)
    if (std::optional<Finding> finding = checkStep(project.files, step, *findRelease(project.settings.to)))
      findings.push_back(std::move(*finding));
  return findings;
}

} // namespace

Rule unsupportedHostCompiler() { return {check}; }

} // namespace culift::rules
