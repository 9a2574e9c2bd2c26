#pragma once

#include <span>
#include <string_view>

namespace culift {

/// A file built into the binary: the tables and pages under rules/, kernels/, and every assets folder.
struct EmbeddedFile {
  std::string_view path; ///< From the top of culift's own tree.
  std::string_view text; ///< Followed by a zero byte.
};

std::span<const EmbeddedFile> embeddedFiles();
/// The file must exist.
std::string_view embeddedFile(std::string_view path);

} // namespace culift
