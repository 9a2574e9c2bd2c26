#include "fix/edits.h"

#include "model/error.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

std::string applyTo(std::string_view text, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, &Edit::span);
  std::string result;
  size_t copied = 0;
  for (const auto &[span, replacement] : edits) {
    result.append(text.substr(copied, span.offset - copied)).append(replacement);
    copied = span.end();
  }
  return result.append(text.substr(copied));
}

} // namespace

bool EditBatch::meetsOther(const Edit &edit) const {
  // The edits that were taken do not overlap, so only the two nearest can be met.
  const auto meets = [&](const Edit &other) {
    return other.span.file == edit.span.file && edit.span.offset <= other.span.end() &&
           other.span.offset <= edit.span.end();
  };
  const auto next = taken_.lower_bound(edit);
  return !taken_.contains(edit) &&
         ((next != taken_.end() && meets(*next)) || (next != taken_.begin() && meets(*std::prev(next))));
}

bool EditBatch::admits(std::span<const Edit> edits) const {
  return llvm::none_of(edits, [&](const Edit &edit) { return meetsOther(edit); });
}

bool EditBatch::holds(std::span<const Edit> edits) const {
  return llvm::all_of(edits, [&](const Edit &edit) { return taken_.contains(edit); });
}

llvm::Error checkEdits(const Files &files, std::vector<Edit> edits) {
  llvm::sort(edits);
  edits.erase(llvm::unique(edits), edits.end());
  Span before;
  for (const auto &[span, replacement] : edits) {
    const size_t size = span ? files.text(span.file).size() : 0;
    if (!span)
      return failure("an edit names no file");
    if (span.offset > size || span.length > size - span.offset)
      return failure("an edit lies past the end of {}", span.file.shown());
    if (span.file == before.file && span.offset < before.end())
      return failure("two edits overlap in {}", span.file.shown());
    before = span;
  }
  return llvm::Error::success();
}

bool EditBatch::add(std::span<const Edit> edits) {
  if (!admits(edits))
    return false;
  for (const Edit &edit : edits)
    if (taken_.insert(edit).second)
      byFile_[edit.span.file].push_back(edit);
  return true;
}

llvm::Expected<std::map<Path, std::string>> EditBatch::apply(const Files &files) const {
  std::map<Path, std::string> texts;
  for (const auto &[file, edits] : byFile_) {
    if (llvm::Error error = checkEdits(files, edits))
      return error;
    texts.emplace(file, applyTo(files.text(file), edits));
  }
  return texts;
}

llvm::Expected<std::map<Path, std::string>> editedTexts(const Files &files, const Fix &fix) {
  EditBatch batch;
  batch.add(fix.edits);
  return batch.apply(files);
}

} // namespace culift
