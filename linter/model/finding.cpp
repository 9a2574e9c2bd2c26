#include "model/finding.h"

#include <fmt/format.h>

namespace culift {
namespace {

std::string describe(const Setting &setting) {
  switch (setting.kind) {
  case Setting::Kind::Variable:
    return fmt::format("{}={}", setting.name, setting.value.value_or("..."));
  case Setting::Kind::Goal:
    return "make " + setting.name;
  case Setting::Kind::Preset:
    return "preset=" + setting.name;
  case Setting::Kind::Environment:
    return fmt::format("${} from the environment", setting.name);
  case Setting::Kind::Outcome:
    return setting.name + (setting.value ? " holds" : " does not hold");
  default:
    return setting.value ? fmt::format("{}={}", setting.name, *setting.value) : setting.name;
  }
}

} // namespace

std::string describe(const Condition &condition) {
  std::string text;
  for (const Setting &setting : condition.settings)
    text += (text.empty() ? "" : " ") + describe(setting);
  return text;
}

Fix &Fix::assume(std::string_view assumption) {
  if (!assumption.empty() && std::ranges::count(assumptions, assumption) == 0)
    assumptions.emplace_back(assumption);
  return *this;
}

std::string describe(const Fix &fix) {
  return fix.isSafe() ? fix.summary
                      : fmt::format("{}; assumes that {}", fix.summary, fmt::join(fix.assumptions, ", and that "));
}

Finding &Finding::under(const Condition &condition) {
  when = condition;
  return condition.speculative ? doubt() : *this;
}

Finding &Finding::doubt(std::string_view proviso) {
  severity = Severity::Note;
  if (!proviso.empty()) {
    message = fmt::format("{}, {}", proviso, message);
    fix.reset();
    manual.clear();
  }
  return *this;
}

void Finding::decline(std::string_view reason, std::string_view steps) {
  manual = steps.empty() ? std::string(reason) : fmt::format("{}\n{}", reason, steps);
  fix.reset();
}

} // namespace culift
