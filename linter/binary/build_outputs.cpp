#include "binary/build_outputs.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift {
namespace {

bool hasMakeRule(const Step *step) { return step->command.makeRule.has_value(); }

} // namespace

BuildOutputs::BuildOutputs(const BuildFacts &build, const Files &files) : files_(files) {
  for (const Step &step : build.steps) {
    if (!step.output.empty())
      producers_[step.output].push_back(&step);
    else if (step.action == Action::Compile)
      for (const Input &input : step.inputs)
        if (input.kind == Input::Kind::Source && !input.file.empty())
          producers_[step.command.directory / fmt::format("{}.o", input.file.stem())].push_back(&step);
  }
}

bool BuildOutputs::isUpToDate(Path file, const Step &producer) const {
  const MakeRule &rule = *producer.command.makeRule;
  const Path folder = producer.command.directory;
  const std::optional<int64_t> made = files_.modified(file);
  // What a recipe makes besides its target is made again whenever anything uses it.
  if (!made || rule.forced || folder / rule.target.str() != file)
    return false;
  return std::ranges::none_of(rule.prerequisites, [&](const TracedText &prerequisite) {
    if (!prerequisite.isKnown())
      return false;
    const Path needed = folder / prerequisite.str();
    const std::optional<int64_t> changed = files_.modified(needed);
    return !changed || *changed > *made || needed.name() == "nvcc" || isRemadeByMake(needed);
  });
}

bool BuildOutputs::isRemadeByMake(Path file) const {
  const auto producers = producers_.find(file);
  if (producers == producers_.end() || std::ranges::none_of(producers->second, hasMakeRule))
    return false;
  // The entry is made first, so that a cycle of rules ends.
  const auto [entry, isNew] = remade_.try_emplace(file, false);
  if (isNew)
    entry->second = std::ranges::none_of(
        producers->second, [&](const Step *step) { return hasMakeRule(step) && isUpToDate(file, *step); });
  return entry->second;
}

std::vector<Path> BuildOutputs::kept() const {
  std::vector<Path> files;
  for (const auto &[file, producers] : producers_)
    if (std::ranges::any_of(producers, hasMakeRule) && !isRemadeByMake(file))
      files.push_back(file);
  return files;
}

bool BuildOutputs::isRemadeFor(Path file, const Step &user) const {
  const auto producers = producers_.find(file);
  // A script runs all its commands each time, but only the script of the same build is sure to run.
  const auto runsEveryTime = [&](const Step *step) {
    return !hasMakeRule(step) && step->command.buildFile == user.command.buildFile;
  };
  return producers != producers_.end() &&
         (std::ranges::any_of(producers->second, runsEveryTime) || isRemadeByMake(file));
}

} // namespace culift
