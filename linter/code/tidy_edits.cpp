#include "code/tidy_edits.h"

#include "model/file_kinds.h"
#include "text/file_index.h"
#include "text/lines.h"

namespace culift {
namespace {

bool isRemark(llvm::StringRef text) {
  text = text.trim();
  return (text.starts_with("//") || (text.starts_with("/*") && text.find("*/") == text.size() - 2)) &&
         !text.contains("culift:") && !text.ends_with("\\");
}

Span widened(const Files &files, Span span) {
  const Span lines = wholeLines(files, {span.file, span.offset, span.length - 1});
  const llvm::StringRef before = files.text(Span::between(span.file, lines.offset, span.offset));
  const llvm::StringRef after = files.text(Span::between(span.file, span.end(), std::max(span.end(), lines.end())));
  if (!before.trim().empty() || (span != lines && !isRemark(after)) ||
      !llvm::StringRef(files.text(span)).rtrim().ends_with(";"))
    return span;
  span = lines;
  const auto lineAbove = [&](Span place) {
    return place.offset ? wholeLines(files, {place.file, place.offset - 1, 0}) : Span();
  };
  // A comment is about these lines alone if the paragraph ends with them.
  const llvm::StringRef next = llvm::StringRef(files.text(lineAround(files, span.atEnd()))).trim();
  if (next.empty() || next.starts_with("}") || next.starts_with("#endif") || isRemark(next))
    while (lineAbove(span) && isRemark(files.text(lineAbove(span))) &&
           indentationAt(files, lineAbove(span)) == indentationAt(files, lines))
      span = lineAbove(span).through(span);
  const FileIndex &index = indexOf(files, span.file);
  if (const int at = index.branchAt(span.offset); at >= 0) {
    const FileIndex::Branch &branch = index.branches[at];
    const Span group = wholeLines(files, branch.group);
    const auto isBlank = [&](uint32_t begin, uint32_t end) {
      return begin >= end || llvm::StringRef(files.text(Span::between(span.file, begin, end))).trim().empty();
    };
    if (branch.previous < 0 && branch.next < 0 && !branch.isIncludeGuard && isBlank(branch.body.offset, span.offset) &&
        isBlank(span.end(), branch.body.end()))
      span = group;
  }
  return span;
}

} // namespace

void removeDebris(const Files &files, Fix &fix) {
  for (Edit &edit : fix.edits) {
    if (!edit.text.empty() || edit.span.length == 0 || !isSourceFile(edit.span.file))
      continue;
    const Span wider = widened(files, edit.span);
    const auto isInTheWay = [&](const Edit &other) {
      return &other != &edit && other.span.file == wider.file && other.span.offset <= wider.end() &&
             wider.offset <= other.span.end();
    };
    if (llvm::none_of(fix.edits, isInTheWay))
      edit.span = wider;
  }
}

} // namespace culift
