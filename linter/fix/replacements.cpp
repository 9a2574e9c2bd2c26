#include "fix/replacements.h"

#include "model/error.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/YAMLParser.h>

namespace culift {

llvm::Expected<std::string> replacementsOf(std::span<const FileChange> changes) {
  std::string entries;
  for (const FileChange &change : changes) {
    const std::string before = change.before.value_or("");
    ptrdiff_t growth = 0;
    for (const Hunk &hunk : hunksBetween(before, change.after, /*context=*/0)) {
      std::string added;
      size_t removed = 0;
      for (const Hunk::Line &line : hunk.lines) {
        added += line.mark == '+' ? line.text : "";
        removed += line.mark == '-' ? line.text.size() : 0;
      }
      if (!llvm::json::isUTF8(added) || llvm::is_contained(added, '\0'))
        return failure("a line to change in {} is not UTF-8, which YAML cannot hold; run 'culift fix'",
                       change.file.shown());
      const Hunk::Line &first = hunk.lines.front();
      const ptrdiff_t offset =
          first.mark == '-' ? first.text.data() - before.data() : first.text.data() - change.after.data() - growth;
      entries += fmt::format("\n  - FilePath: \"{}\"\n    Offset: {}\n    Length: {}\n    ReplacementText: \"{}\"",
                             llvm::yaml::escape(change.file.str()), offset, removed, llvm::yaml::escape(added));
      growth += std::ssize(added) - static_cast<ptrdiff_t>(removed);
    }
  }
  return fmt::format("---\nMainSourceFile: ''\nReplacements:{}\n...\n", entries.empty() ? " []" : entries);
}

} // namespace culift
