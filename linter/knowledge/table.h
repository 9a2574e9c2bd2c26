#pragma once

#include "model/version.h"

#include <llvm/Support/GlobPattern.h>
#include <optional>
#include <string_view>
#include <vector>

namespace culift {

/// One line of a tab-separated table. Cells are views of the binary's own data, so they never dangle.
class Row {
public:
  Row(std::string_view header, std::string_view line) : header_(header), line_(line) {}

  /// The column must exist; cells missing from the end of a line are empty.
  std::string_view operator[](std::string_view column) const;
  std::optional<Version> version(std::string_view column) const { return Version::parse((*this)[column]); }
  int number(std::string_view column) const;
  /// The cell, split at commas.
  std::vector<std::string_view> list(std::string_view column) const;

private:
  std::string_view header_;
  std::string_view line_;
};

/// The rows of rules/*/NAME.tsv. Lines that start with # are comments, and the first other line names the columns.
std::vector<Row> readTable(std::string_view name);

/// The rows whose first cell is `key`, in a table sorted by that cell's bytes. It bisects the text, so a large table
/// costs nothing at start-up.
std::vector<Row> findRows(std::string_view name, std::string_view key);

/// A table whose column `pattern` holds shell patterns, with {a,b} for alternatives.
class PatternTable {
public:
  explicit PatternTable(std::string_view name);
  /// The first row that matches, or null.
  const Row *find(std::string_view text) const;

private:
  std::vector<std::pair<llvm::GlobPattern, Row>> rows_;
};

} // namespace culift
