#include "fix/diff.h"

#include "fix/edits.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Lines = std::span<const std::string_view>;
using Script = std::vector<Hunk::Line>;

// The search keeps a row for each changed line, so its memory is quadratic. Beyond this the patch is right but long.
constexpr int kMostChangedLines = 4000;

std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

/// Myers's search. Cell i of row d is how far into `before` one gets with i deletions and d - i insertions.
using Reach = std::vector<std::vector<int>>;

bool comesByInsertion(const Reach &reach, int changes, int deletions) {
  return deletions == 0 || (deletions < changes && reach[changes - 1][deletions - 1] < reach[changes - 1][deletions]);
}

/// The last cell of the last row reaches the end of both texts. Empty if they differ too much.
Reach search(Lines before, Lines after) {
  Reach reach;
  for (int changes = 0; changes <= kMostChangedLines; ++changes) {
    reach.emplace_back();
    for (int deletions = 0; deletions <= changes; ++deletions) {
      int x = 0;
      if (changes > 0)
        x = comesByInsertion(reach, changes, deletions) ? reach[changes - 1][deletions]
                                                        : reach[changes - 1][deletions - 1] + 1;
      int y = x + changes - 2 * deletions;
      for (; x < std::ssize(before) && y < std::ssize(after) && before[x] == after[y]; ++y)
        ++x;
      reach.back().push_back(x);
      if (x == std::ssize(before) && y == std::ssize(after))
        return reach;
    }
  }
  return {};
}

Script scriptBetween(Lines before, Lines after) {
  Script reversed;
  int x = static_cast<int>(before.size());
  int y = static_cast<int>(after.size());
  const Reach reach = search(before, after);
  int deletions = reach.empty() ? 0 : static_cast<int>(reach.back().size()) - 1;
  for (int changes = static_cast<int>(reach.size()) - 1; changes > 0; --changes) {
    const bool inserted = comesByInsertion(reach, changes, deletions);
    const int equalFrom = inserted ? reach[changes - 1][deletions] : reach[changes - 1][--deletions] + 1;
    for (; x > equalFrom; --y)
      reversed.push_back({' ', before[--x]});
    reversed.push_back(inserted ? Hunk::Line{'+', after[--y]} : Hunk::Line{'-', before[--x]});
  }
  while (reach.empty() && y > 0)
    reversed.push_back({'+', after[--y]});
  while (x > 0)
    reversed.push_back({reach.empty() ? '-' : ' ', before[--x]});
  return {reversed.rbegin(), reversed.rend()};
}

/// A name as git writes it in a header.
std::string headerName(std::string_view name) {
  std::string escaped;
  for (const char character : name) {
    if (character == '"' || character == '\\')
      escaped += {'\\', character};
    else if (static_cast<unsigned char>(character) < ' ')
      escaped += fmt::format("\\{:03o}", static_cast<int>(character));
    else
      escaped += character;
  }
  if (escaped != name)
    return '"' + escaped + '"';
  return name.find(' ') == std::string_view::npos ? escaped : escaped + '\t';
}

std::string rangeOf(const Hunk &hunk, size_t start, char otherSide) {
  const auto count = llvm::count_if(hunk.lines, [&](const Hunk::Line &line) { return line.mark != otherSide; });
  return fmt::format("{},{}", count == 0 ? start - 1 : start, count);
}

} // namespace

std::vector<Hunk> hunksBetween(std::string_view before, std::string_view after, size_t context) {
  const Script script = scriptBetween(splitLines(before), splitLines(after));
  std::vector<bool> shown(script.size());
  for (size_t at = 0; at < script.size(); ++at)
    if (script[at].mark != ' ')
      for (size_t near = at - std::min(at, context); near < script.size() && near <= at + context; ++near)
        shown[near] = true;

  std::vector<Hunk> hunks;
  Hunk next;
  for (size_t at = 0; at < script.size(); ++at) {
    if (shown[at] && (at == 0 || !shown[at - 1]))
      hunks.push_back(next);
    if (shown[at])
      hunks.back().lines.push_back(script[at]);
    next.oldStart += script[at].mark == '+' ? 0 : 1;
    next.newStart += script[at].mark == '-' ? 0 : 1;
  }
  return hunks;
}

// There is no "diff --git" line: with one, git takes the names from the top of the repository, not from `folder`.
std::string patchOf(std::span<const FileChange> changes, Path folder) {
  std::string patch;
  for (const auto &[file, before, after] : changes) {
    const std::vector<Hunk> hunks = hunksBetween(before ? std::string_view(*before) : "", after);
    if (hunks.empty())
      continue;
    const std::string name = file.relativeTo(folder);
    patch += fmt::format("--- {}\n+++ {}\n", before ? headerName("a/" + name) : "/dev/null", headerName("b/" + name));
    for (const Hunk &hunk : hunks) {
      patch += fmt::format("@@ -{} +{} @@\n", rangeOf(hunk, hunk.oldStart, '+'), rangeOf(hunk, hunk.newStart, '-'));
      for (const auto &[mark, text] : hunk.lines)
        patch += fmt::format("{}{}{}", mark, text, text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
  }
  return patch;
}

std::string diffOf(const Files &files, const Fix &fix) {
  auto texts = llvm::expectedToOptional(editedTexts(files, fix));
  if (!texts)
    return "";
  std::vector<FileChange> changes;
  for (auto &[file, text] : *texts) {
    // A patch is UTF-8, so only that mark can stand in it.
    const std::string mark(files.encodingOf(file) == Encoding::MarkedUtf8 ? markOf(Encoding::MarkedUtf8) : "");
    changes.push_back({file, std::nullopt, mark + text});
    if (files.isFile(file))
      changes.back().before = mark + std::string(files.text(file));
  }
  return patchOf(changes, Path("."));
}

} // namespace culift
