#pragma once

#include "model/finding.h"
#include "report/positions.h"

namespace culift {

/// The line that a span starts on, in three printable parts. A long line is cut around the span.
struct Snippet {
  size_t line = 0;
  std::string before, marked, after;
};

std::optional<Snippet> snippetOf(Positions &positions, Span span);

/// Neighbouring lines that a fix changes, printable and of bounded length.
struct Change {
  Path file;
  size_t line = 0;
  std::vector<std::string> removed, added;
};

std::vector<Change> changesOf(Positions &positions, const Fix &fix);

} // namespace culift
