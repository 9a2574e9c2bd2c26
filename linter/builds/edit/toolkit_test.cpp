#include "builds/edit/toolkit_test.h"

#include "builds/command/programs.h"
#include "builds/systems.h"
#include "model/build_facts.h"
#include "text/lines.h"
#include "text/matches.h"

namespace culift {

Edit asBranches(const BuildText &text, Span lines, const Conditional &conditional, std::string_view older,
                std::string_view newer) {
  // In a makefile, a directive behind a tab would be part of the recipe.
  const std::string_view outer = conditional.step.empty() ? "" : indentationAt(text.files(), lines);
  std::string result;
  const auto addLine = [&](std::string_view indentation, llvm::StringRef line) {
    result += fmt::format("{}{}\n", line.empty() ? "" : indentation, line.rtrim('\r').str());
  };
  const auto addBranch = [&](std::string_view head, llvm::StringRef body) {
    addLine(outer, head);
    for (const llvm::StringRef line : llvm::split(body.rtrim("\r\n"), '\n'))
      addLine(conditional.step, line);
  };
  addBranch(conditional.opening, older);
  if (!llvm::StringRef(newer).trim().empty())
    addBranch(conditional.otherwise, newer);
  if (!conditional.closing.empty())
    addLine(outer, conditional.closing);
  return {lines, withLineEndingsAt(text.files(), lines, result)};
}

std::optional<std::string> spellNvccAt(const BuildText &text, const Step &step, Span place,
                                       std::string_view reference) {
  const TracedText &program = step.command.words[step.programWord];
  // ptxas cannot list its GPUs, but comes with an nvcc.
  if (isInnerTool(program.str()))
    return llvm::is_contained(program.str(), '/') ? std::nullopt : std::optional<std::string>("nvcc");
  const Span last = program.pieces().empty() ? Span() : program.pieces().back().origin;
  const bool isSetByThen = llvm::none_of(program.pieces(), [&](const TracedText::Piece &piece) {
    return piece.origin.file == place.file && piece.origin.offset >= place.offset;
  });
  std::vector<std::string> groups;
  const std::optional<BuildText> home = BuildText::at(text.files(), step, last);
  if (home && isSetByThen && (last.file == place.file || place.file == step.command.origin.file) &&
      matches("^(export +|override +)?([A-Za-z_][A-Za-z0-9_]*)[ \t]*[:?]?=",
              home->of(home->contextAt(last.offset).statement), &groups))
    return fmt::format(fmt::runtime(reference), groups[2]);
  return program.str() == "nvcc" || program.verbatimOrigin() ? std::optional(program.str()) : std::nullopt;
}

std::optional<std::string> commandThatPrints(const Files &files, const Step &step, int major, std::string_view option,
                                             std::string_view reference) {
  const std::optional<BuildText> text = BuildText::at(files, step, step.command.origin);
  const std::optional<std::string> nvcc =
      text ? spellNvccAt(*text, step, step.command.origin, reference) : std::nullopt;
  if (!nvcc || !step.command.system->syntax(step.command.origin.file).spellsOut(step.command))
    return std::nullopt;
  return fmt::format("{} --version | grep -q 'release 1[{}-9]' && echo {}", *nvcc, major % 10, option);
}

} // namespace culift
