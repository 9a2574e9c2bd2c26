#include "model/version.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

namespace culift {

std::optional<Version> Version::parse(std::string_view text) {
  constexpr unsigned kLargestPart = 9999;
  llvm::VersionTuple parts;
  if (parts.tryParse(text) || parts.getMajor() > kLargestPart || parts.getMinor().value_or(0) > kLargestPart)
    return std::nullopt;
  return Version{static_cast<int>(parts.getMajor()), static_cast<int>(parts.getMinor().value_or(0))};
}

std::string Version::str() const { return fmt::format("{}.{}", major, minor); }

} // namespace culift
