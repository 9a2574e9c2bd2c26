#include "project/ownership.h"

#include "project/git_index.h"
#include "project/root.h"

#include <llvm/Support/Regex.h>

namespace culift {
namespace {

bool saysItIsGenerated(llvm::StringRef text) {
  constexpr size_t kLinesOfHeading = 20;
  static const llvm::Regex notice("@generated|(auto-?|automatically )generated (file|by|from|code)|"
                                  "(file|code) (is|was) (auto-?|automatically )?generated|do not (edit|modify)( this "
                                  "file)?[^a-z]*$|generated.*do not (edit|modify)|do not (edit|modify).*generated",
                                  llvm::Regex::IgnoreCase);
  for (size_t number = 0; number < kLinesOfHeading && !text.empty(); ++number) {
    const auto [line, rest] = text.split('\n');
    const bool isComment = line.ltrim().find_first_of("/*#<") == 0;
    if (isComment && notice.match(line))
      return true;
    if (!isComment && !line.trim().empty())
      return false;
    text = rest;
  }
  return false;
}

} // namespace

Ownership::Ownership(const Files &files, Path root, const Inventory &inventory, const std::vector<Path> &named)
    : files_(files), root_(root), inventory_(inventory), named_(named), submodules_(submodulesOf(files, root)) {}

bool Ownership::isCommittedProduct(Path file) const {
  if (!files_.isFile(Path(file.str() + ".in")) || gitTop(root_).empty())
    return false;
  if (!tracked_)
    tracked_ = trackedFiles(gitTop(root_));
  return std::ranges::binary_search(*tracked_, file);
}

std::string Ownership::whyForeign(Path file) const {
  if (files_.isGenerated(file))
    return "is written when the build is configured; change its template";
  if (llvm::is_contained(named_, file))
    return "";
  for (Path folder = file.parent(); folder != root_ && folder.isWithin(root_); folder = folder.parent()) {
    // A folder of checkouts that is none itself was named for all of them.
    const bool isNested = submodules_.contains(folder) || (startsWorkTree(folder) && !gitTop(root_).empty());
    if (isNested && llvm::none_of(named_, [&](Path path) { return path.isWithin(folder); }))
      return fmt::format("belongs to another repository or work tree; run 'culift fix {}' to change it there",
                         folder.shown());
  }
  if (isCommittedProduct(file))
    return "";
  if (const Path source(file.str() + ".in"); files_.isFile(source))
    return fmt::format("is made from {}; change that", source.shown());
  if (saysItIsGenerated(files_.text(file)))
    return "says that it is generated; change what it is made from, or name the file to 'culift fix'";
  if (std::ranges::binary_search(inventory_.ignored, file) && !gitTop(root_).empty())
    return "git ignores; name the file to 'culift fix' to change it";
  return "";
}

void Ownership::withdrawForeignFix(Finding &finding) {
  if (!finding.fix)
    return;
  for (const Edit &edit : finding.fix->edits) {
    const auto [reason, isNew] = reasons_.try_emplace(edit.span.file);
    if (isNew)
      reason->second = whyForeign(edit.span.file);
    if (!reason->second.empty())
      return finding.decline(fmt::format("the fix would change {}, which {}", edit.span.file.shown(), reason->second),
                             describe(*finding.fix));
    if (isCommittedProduct(edit.span.file))
      finding.fix->assume(fmt::format("{0}.in, from which {0} is made, gets the same change", edit.span.file.shown()));
  }
}

} // namespace culift
