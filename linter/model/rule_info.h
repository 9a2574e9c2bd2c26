#pragma once

#include <string_view>

namespace culift {

/// The one rule whose findings the real compiler gives, and only with --compile.
inline constexpr std::string_view kCompilerRule = "compiler-error";

/// The parts of a rule's page, for `culift explain` and SARIF's help.
struct RuleInfo {
  std::string_view path; ///< Of the page, in culift's own tree.
  std::string_view name;
  std::string_view summary;  ///< One sentence, on one line.
  std::string_view why;      ///< What goes wrong and what the fix does, as Markdown paragraphs.
  std::string_view language; ///< Of the examples: "cuda", "make", "cmake" or "sh".
  std::string_view before;
  std::string_view after;
};

} // namespace culift
