#pragma once

#include "../fix/scratch_project.h"
#include "builds/read_build.h"
#include "builds/reading.h"
#include "builds/words.h"

#include <algorithm>
#include <cstdio>

#include <gtest/gtest.h>

namespace culift {

using Lines = std::vector<std::string>;

/// A project in a temporary folder, read for CUDA 13.0. An unknown value is shown as "?".
class BuildTest : public testing::Test {
protected:
  void write(std::string_view name, std::string_view text = "") {
    const Path file = settings.root / name;
    project.write(name, text);
    if (const auto place = std::ranges::lower_bound(inventory.files, file);
        place == inventory.files.end() || *place != file)
      inventory.files.insert(place, file);
    files = {};
  }

  static std::string shown(const TracedText &text) {
    return replaceAll(text, {&TracedText::kUnknown, 1}, TracedText("?")).str();
  }

  /// Each step's words, after its switches in brackets, or "[maybe]" if it is speculative.
  Lines steps() {
    facts = readBuild(settings, files, inventory);
    Lines lines;
    for (const Step &step : facts.steps) {
      const Condition &condition = step.command.condition;
      const std::string label = condition.speculative ? "maybe" : describe(condition);
      lines.push_back((label.empty() ? "" : "[" + label + "] ") + shown(join(step.command.words)));
    }
    return lines;
  }

  Lines stepsOf(std::string_view makefile) {
    write("Makefile", makefile);
    return steps();
  }

  /// Whether the one gap of the last reading says this.
  testing::AssertionResult hasOnlyGap(std::string_view words) const {
    if (facts.gaps.size() == 1 && facts.gaps[0].reason.find(words) != std::string::npos)
      return testing::AssertionSuccess();
    testing::AssertionResult failure = testing::AssertionFailure();
    for (const Gap &gap : facts.gaps)
      failure << gap.reason << "; ";
    return failure << facts.gaps.size() << " gaps";
  }

  /// What a real program prints when run in the project.
  std::string outputOf(const std::string &command) const {
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own.
    FILE *pipe = popen(("cd '" + settings.root.str() + "' && " + command).c_str(), "r");
    std::string output;
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;)
      output += static_cast<char>(c);
    pclose(pipe);
    return output;
  }

  BuildContext context() const { return {settings, files, inventory, kNothingRead}; }

  ScratchProject project;
  Settings settings{.root = project.root(), .to = {13, 0}};
  Files files;
  Inventory inventory;
  BuildFacts facts;
};

} // namespace culift
