#include "knowledge/toolkit_paths.h"

#include "text/matches.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Regex.h>

namespace culift {

std::optional<NamedToolkit> toolkitNamedIn(std::string_view path) {
  constexpr std::string_view kPattern = R"((^|[/\])cuda(-?toolkit)?[-_/\]?v?([0-9]{1,2}(\.[0-9](\.[0-9]+)?)?)([/\]|$))";
  static const llvm::Regex pattern(kPattern, llvm::Regex::IgnoreCase);
  llvm::SmallVector<llvm::StringRef> groups;
  // matches() remembers the many paths that name none.
  if (!llvm::StringRef(path).contains_insensitive("cuda") || !matches(kPattern, llvm::StringRef(path).lower()) ||
      !pattern.match(path, &groups))
    return std::nullopt;
  const std::optional<Version> release = Version::parse(groups[3]);
  // "cuda/2" is more likely a numbered folder than a release.
  if (!release || (groups[4].empty() && release->major < 10))
    return std::nullopt;
  return NamedToolkit{*release, !groups[4].empty(), static_cast<size_t>(groups[3].data() - path.data()),
                      groups[3].size()};
}

bool namesOlderToolkit(std::string_view path, Version target) {
  const std::optional<NamedToolkit> toolkit = toolkitNamedIn(path);
  return toolkit && toolkit->isOlderThan(target);
}

} // namespace culift
