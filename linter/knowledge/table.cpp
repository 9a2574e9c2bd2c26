#include "knowledge/table.h"

#include "knowledge/embedded.h"

#include <string>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

llvm::StringRef takeUntil(llvm::StringRef &text, char separator) {
  const auto [first, rest] = text.split(separator);
  text = rest;
  return first;
}

/// The header line, and all after it.
std::pair<llvm::StringRef, llvm::StringRef> openTable(std::string_view name) {
  static const auto tables = [] {
    llvm::StringMap<std::pair<llvm::StringRef, llvm::StringRef>> byName;
    for (const auto &[path, whole] : embeddedFiles()) {
      llvm::StringRef text = whole;
      while (text.starts_with('#'))
        takeUntil(text, '\n');
      if (path.ends_with(".tsv"))
        byName[llvm::sys::path::stem(path)] = text.split('\n');
    }
    return byName;
  }();
  return tables.at(name);
}

llvm::StringRef firstCell(llvm::StringRef text) {
  return text.take_until([](char c) { return c == '\t' || c == '\n'; });
}

} // namespace

std::string_view Row::operator[](std::string_view column) const {
  for (llvm::StringRef names = header_, cells = line_; !names.empty();) {
    const llvm::StringRef cell = takeUntil(cells, '\t');
    if (takeUntil(names, '\t') == llvm::StringRef(column))
      return {cell.data(), cell.size()};
  }
  llvm::reportFatalInternalError(llvm::Twine("no table column ") + column);
}

int Row::number(std::string_view column) const {
  int value = 0;
  return llvm::to_integer((*this)[column], value, 10) ? value : 0;
}

std::vector<std::string_view> Row::list(std::string_view column) const {
  std::vector<std::string_view> items;
  for (llvm::StringRef rest = (*this)[column]; !rest.empty();)
    items.emplace_back(takeUntil(rest, ',').trim());
  return items;
}

std::vector<Row> readTable(std::string_view name) {
  auto [header, rest] = openTable(name);
  std::vector<Row> rows;
  while (!rest.empty())
    if (const llvm::StringRef line = takeUntil(rest, '\n'); !line.empty() && !line.starts_with('#'))
      rows.emplace_back(header, line);
  return rows;
}

PatternTable::PatternTable(std::string_view name) {
  for (const Row &row : readTable(name))
    rows_.emplace_back(llvm::cantFail(llvm::GlobPattern::create(row["pattern"], SIZE_MAX)), row);
}

const Row *PatternTable::find(std::string_view text) const {
  const auto found = llvm::find_if(rows_, [&](const auto &each) { return each.first.match(text); });
  return found == rows_.end() ? nullptr : &found->second;
}

std::vector<Row> findRows(std::string_view name, std::string_view key) {
  const auto [header, body] = openTable(name);
  size_t low = 0;
  for (size_t high = body.size(); low < high;) {
    const size_t middle = low + (high - low) / 2;
    const size_t line = body.substr(0, middle).rfind('\n') + 1;
    if (firstCell(body.substr(line)) < llvm::StringRef(key))
      low = std::min(body.find('\n', middle), body.size()) + 1;
    else
      high = line;
  }
  std::vector<Row> rows;
  for (llvm::StringRef rest = body.substr(low); !rest.empty() && firstCell(rest) == llvm::StringRef(key);)
    rows.emplace_back(header, takeUntil(rest, '\n'));
  return rows;
}

} // namespace culift
