#include "cli/choices.h"

#include "knowledge/releases.h"
#include "model/error.h"
#include "rules/rule.h"
#include "text/suggestion.h"

#include <fmt/ranges.h>

namespace culift {

std::vector<std::string_view> formatNames() { return {"text", "concise", "json", "sarif", "github", "gitlab", "html"}; }

std::vector<std::string_view> failureLevels() { return {"error", "warning"}; }

std::vector<std::string_view> generatedKinds() { return {"man", "bash", "zsh", "fish", "hook-files"}; }

std::vector<std::string_view> ruleNames() {
  std::vector<std::string_view> names;
  for (const Rule &rule : allRules())
    names.push_back(rule.info.name);
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> releaseNames(bool targetsOnly) {
  std::vector<std::string> names;
  for (const Release &release : releases())
    if (release.isTarget || !targetsOnly)
      names.push_back(release.version.str());
  return names;
}

std::vector<std::string> gpuNames() {
  std::vector<std::string> names;
  for (const Architecture &architecture : architectures())
    if (architecture.suffix.empty())
      names.push_back(architecture.name());
  return names;
}

llvm::Error checkTextOrJson(std::string_view command, std::string_view format) {
  if (!format.empty() && format != "text" && format != "json")
    return failure("{} has no format '{}'; use text or json", command, format);
  return llvm::Error::success();
}

std::string remedyFor(std::string_view typed, const std::vector<std::string_view> &known) {
  const std::string suggestion = didYouMean(typed, known);
  return suggestion.empty() ? fmt::format("; expected one of {}", fmt::join(known, ", ")) : suggestion;
}

} // namespace culift
