#pragma once

#include "builds/reading.h"
#include "builds/words.h"
#include "test/unit/fix/scratch_project.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {

/// A project on disk, and what one reader makes of it.
class ReadProject {
public:
  ReadProject(Reading (*read)(const BuildContext &), const Tree &tree, Version target = {13, 0}) : project_(tree) {
    settings_.root = project_.root();
    settings_.to = target;
    for (const auto &[name, text] : tree)
      inventory_.files.push_back(project_ / name);
    reading = read(context());
  }

  BuildContext context() const { return {settings_, files_, inventory_, kNothingRead}; }
  const ScratchProject &folder() const { return project_; }
  std::string text(Span span) const { return std::string(files_.text(span)); }

  /// A command as one line: paths from the project's top, "?" for what is unknown, and its condition at the end.
  std::string line(const Command &command) const {
    TracedText words = replaceAll(join(command.words), project_.root().str() + "/", {});
    std::string text = replaceAll(words, {&TracedText::kUnknown, 1}, TracedText("?")).str();
    if (!command.condition.isDefault())
      text += (command.condition.speculative ? " if perhaps " : " if ") + describe(command.condition);
    return text;
  }

  /// The lines that hold `part`, each ending in a newline.
  std::string lines(std::string_view part = "") const {
    std::string found;
    for (const Command &command : reading.commands)
      if (const std::string each = line(command); each.find(part) != std::string::npos)
        found += each + "\n";
    return found;
  }

  /// The numbers of the architectures that commands name, with their conditions: "60 80 (35 if OLD=ON)".
  std::string architectures() const {
    std::vector<std::string> found;
    for (const Command &command : reading.commands)
      for (const TracedText &number : numbersIn(command)) {
        const std::string shown = line({.condition = command.condition, .words = {number}});
        if (!llvm::is_contained(found, line({.words = {number}})) && !llvm::is_contained(found, "(" + shown + ")"))
          found.push_back(command.condition.isDefault() ? shown : "(" + shown + ")");
      }
    return llvm::join(found, " ");
  }

  /// Where the first architecture of that number was written, as "file:text".
  std::string placeOf(std::string_view wanted) const {
    for (const Command &command : reading.commands)
      for (const TracedText &number : numbersIn(command))
        if (number.str() == wanted)
          return std::string(number.origin().file.name()) + ":" + text(number.origin());
    return "";
  }

  std::string gaps() const {
    std::string all;
    for (const Gap &gap : reading.gaps)
      all += gap.reason + "\n";
    return all;
  }

  Reading reading;

private:
  static Words numbersIn(const Command &command) {
    Words numbers;
    for (const TracedText &part : splitAt(join(command.words), " =,[]"))
      if (part.str().starts_with("sm_") || part.str().starts_with("compute_"))
        numbers.push_back(part.substr(part.str().find('_') + 1));
    return numbers;
  }

  ScratchProject project_;
  Settings settings_;
  Files files_;
  Inventory inventory_;
};

inline testing::AssertionResult holds(const std::string &text, std::string_view part) {
  if (text.find(part) != std::string::npos)
    return testing::AssertionSuccess() << "'" << part << "' is in:\n" << text;
  return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
}

} // namespace culift
