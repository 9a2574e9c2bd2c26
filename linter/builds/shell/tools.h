#pragma once

#include "builds/target_machine.h"

#include <map>
#include <optional>
#include <span>

// Stand-ins for the programs that build files ask questions of. Each gives nothing for a use that it does not model.

namespace culift::shell {

struct ToolCall {
  const BuildContext &context;
  Path directory;
  std::string_view name;
  std::span<const TracedText> arguments;
  const TracedText &input;
};

struct ToolOutput {
  TracedText text;
  int status = 0;
};

using ToolResult = std::optional<ToolOutput>;
using Tool = ToolResult (*)(const ToolCall &);

/// Null for a program without a stand-in.
Tool findTool(std::string_view name);

/// Short options as getopt reads them. `letters` lists those allowed, each with a colon if it takes a value.
struct ToolOptions {
  static std::optional<ToolOptions> parse(std::span<const TracedText> arguments, std::string_view letters);

  bool has(char letter) const { return values.contains(letter); }
  std::string value(char letter, std::string_view otherwise = "") const;

  std::map<char, Words> values;
  Words operands;
};

/// The lines of the files named, or else of the input. Nothing if any is unknown.
std::optional<Words> inputLines(const ToolCall &call, std::span<const TracedText> files);
/// Each followed by a line ending.
ToolOutput outputLines(std::span<const TracedText> lines);
/// Of equal lines in a row, keeps the first.
void dropRepeats(Words &lines);
/// Empty parts count, unlike in `splitAt`.
Words splitFields(const TracedText &text, char separator);
/// With \n, \t and \\ replaced.
TracedText unescape(const TracedText &text);
TracedText formatLikePrintf(const TracedText &format, std::span<const TracedText> values);
/// The expression of test, [ or, if `isExtended`, [[. Nothing if it cannot be decided.
std::optional<bool> evaluateTest(const ToolCall &call, bool isExtended);

ToolResult runAwk(const ToolCall &call);
ToolResult runSed(const ToolCall &call);
ToolResult runSort(const ToolCall &call);

using ToolTable = std::map<std::string_view, Tool>;
ToolTable textTools();
ToolTable valueTools();
ToolTable fileTools();
ToolTable machineTools();

} // namespace culift::shell
