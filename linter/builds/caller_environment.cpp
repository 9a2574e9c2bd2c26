#include "builds/caller_environment.h"

#include "builds/target_machine.h"

namespace culift {

std::optional<std::string> callersValueOf(const std::string &name) {
  const char *value = std::getenv(name.c_str());
  // These describe the run of culift, which may itself be a step of some make.
  if (!value || isOneOf(name, {"MAKE", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "PWD", "OLDPWD", "SHELL", "IFS", "_"}))
    return std::nullopt;
  if (isOneOf(name, {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_DIR", "CUDA_INSTALL_PATH", "CUDA_TOOLKIT_ROOT_DIR"}))
    return std::string(kToolkitFolder);
  return value;
}

std::optional<std::string> CallerEnvironment::find(std::string_view name) {
  const std::string &known = *asked_.emplace(name).first;
  // It chooses nothing, and every build has one.
  return isRevealed_ || name == "HOME" ? callersValueOf(known) : std::nullopt;
}

bool CallerEnvironment::reveal() {
  isRevealed_ = true;
  return llvm::any_of(asked_, [](const std::string &name) { return name != "HOME" && callersValueOf(name); });
}

Condition CallerEnvironment::conditionOf(const Command &command) const {
  const std::string line = join(command.words).str();
  Condition all, seen;
  for (const std::string &name : asked_)
    if (const std::optional<std::string> value = callersValueOf(name); value && name != "HOME") {
      all.settings.push_back({Setting::Kind::Environment, name});
      if (!value->empty() && line.find(*value) != std::string::npos)
        seen.settings.push_back(all.settings.back());
    }
  Condition condition = seen.isDefault() ? all : seen;
  llvm::append_range(condition.settings, command.condition.settings);
  condition.speculative = command.condition.speculative;
  return condition;
}

void hideEnvironment(Finding &finding) {
  // Anything shorter, such as sm_52, is the finding's own subject and no secret.
  constexpr size_t kShortestSecret = 8;
  for (const Setting &setting : finding.when.settings) {
    const std::string value =
        setting.kind == Setting::Kind::Environment ? callersValueOf(setting.name).value_or("") : "";
    if (value.size() < kShortestSecret || value == kToolkitFolder)
      continue;
    const auto hide = [&](std::string &text) { text = llvm::join(llvm::split(text, value), "$" + setting.name); };
    for (std::string *text : {&finding.message, &finding.subject, &finding.manual})
      hide(*text);
    for (RelatedPlace &place : finding.related)
      hide(place.message);
    const auto holdsValue = [&](const Edit &edit) { return edit.text.find(value) != std::string::npos; };
    if (finding.fix && llvm::any_of(finding.fix->edits, holdsValue))
      finding.decline(fmt::format("the fix would write the value of ${} into the project", setting.name));
    else if (finding.fix)
      hide(finding.fix->summary);
  }
}

} // namespace culift
