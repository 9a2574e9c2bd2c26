#pragma once

#include "builds/python/tokens.h"
#include "program/project.h"

#include <deque>

namespace culift {

/// One logical line of Python or Cython.
struct ScriptLine {
  std::vector<python::Token> tokens;
  const ScriptLine *parent = nullptr; ///< The line that opens its block.

  const ScriptLine *previous = nullptr; ///< In its block.

  /// The name or operator at that place; empty for a string or past the end.
  std::string_view operator[](size_t index) const;
  /// This line or the nearest around it that starts with one of the words.
  const ScriptLine *under(std::initializer_list<std::string_view> words) const;
};

const std::deque<ScriptLine> &linesOf(const Files &files, Path file);

bool isCythonFile(Path file);
bool isPythonOrCython(Path file);

struct WrittenString {
  std::string text;
  Span span;
  bool isConditional = false;
  const ScriptLine *line = nullptr; ///< In Python and Cython.
};

/// The strings of a C, C++, Python or Cython file.
std::vector<WrittenString> stringsOf(const Files &files, Path file);

} // namespace culift
