#include "project/release_in_use.h"

#include "knowledge/releases.h"
#include "text/matches.h"

namespace culift {

std::optional<Pin> releaseInUse(const Settings &settings, const BuildFacts &build) {
  std::optional<Pin> oldest;
  const auto consider = [&](const Pin &pin) {
    if (pin.hasMinor && findRelease(pin.release) && pin.release.major < settings.to.major &&
        (!oldest || pin.release < oldest->release))
      oldest = pin;
  };
  for (const Pin &pin : build.pins)
    if (pin.gives != Pin::Gives::Library)
      consider(pin);
  if (oldest)
    return oldest;
  for (const Step &step : build.steps) {
    if (step.driver != Driver::Nvcc || step.command.condition != Condition())
      continue;
    const TracedText &program = step.command.words[step.programWord];
    if (std::vector<std::string> groups;
        program.size() > 4 && matches("/cuda[-/]([0-9]+\\.[0-9])/bin/nvcc$", program.str(), &groups))
      consider({.span = program.origin(), .release = *Version::parse(groups[1]), .hasMinor = true});
  }
  return oldest;
}

} // namespace culift
