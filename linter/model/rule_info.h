#pragma once

#include <string_view>

namespace culift {

/// What `culift explain`, SARIF help and the rule pages say about a rule.
struct RuleInfo {
  std::string_view name;
  std::string_view summary;  ///< One sentence.
  std::string_view why;      ///< What goes wrong and what the fix does, as Markdown paragraphs.
  std::string_view language; ///< Of the examples: "cuda", "make", "cmake" or "sh".
  std::string_view before;
  std::string_view after;
};

} // namespace culift
