#include "fix/edits.h"

#include "model/error.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

llvm::Expected<std::string> applyTo(std::string_view text, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, &Edit::span);
  std::string result;
  size_t copied = 0;
  for (const auto &[span, replacement] : edits) {
    if (span.offset > text.size() || span.length > text.size() - span.offset)
      return failure("an edit lies past the end of {}", span.file.shown());
    if (span.offset < copied)
      return failure("two edits overlap in {}", span.file.shown());
    result.append(text.substr(copied, span.offset - copied)).append(replacement);
    copied = span.end();
  }
  return result.append(text.substr(copied));
}

} // namespace

bool EditBatch::meetsOther(const Edit &edit) const {
  const auto others = byFile_.find(edit.span.file);
  return others != byFile_.end() && !taken_.contains(edit) && llvm::any_of(others->second, [&](const Edit &other) {
           return edit.span.offset <= other.span.end() && other.span.offset <= edit.span.end();
         });
}

bool EditBatch::add(std::span<const Edit> edits) {
  if (llvm::any_of(edits, [&](const Edit &edit) { return meetsOther(edit); }))
    return false;
  for (const Edit &edit : edits)
    if (taken_.insert(edit).second)
      byFile_[edit.span.file].push_back(edit);
  return true;
}

llvm::Expected<std::map<Path, std::string>> EditBatch::apply(const Files &files) const {
  std::map<Path, std::string> texts;
  for (const auto &[file, edits] : byFile_) {
    if (file.empty())
      return failure("an edit names no file");
    llvm::Expected<std::string> text = applyTo(files.text(file), edits);
    if (!text)
      return text.takeError();
    texts.emplace(file, std::move(*text));
  }
  return texts;
}

llvm::Expected<std::map<Path, std::string>> editedTexts(const Files &files, const Fix &fix) {
  EditBatch batch;
  batch.add(fix.edits);
  return batch.apply(files);
}

} // namespace culift
