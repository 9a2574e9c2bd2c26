#pragma once

#include "program/project.h"

#include <string>
#include <vector>

namespace culift {

/// Code at file scope that a fix relies on.
struct Helper {
  /// The function or type that it defines, which must be unusual enough not to be the project's own. Empty for macros
  /// and aliases, which may be repeated.
  std::string name;
  std::string code;   ///< Whole lines. A tab stands for one level of the file's indentation.
  std::string header; ///< Declares what the code uses. Added only above a macro, where it may not be included yet.
};

/// A finding whose fix may need includes and helpers above the code that it edits.
struct Draft {
  Finding finding;
  std::vector<std::pair<Span, std::string>> includes; ///< The code that needs it, and a header such as "cuda/ptx".
  std::vector<std::pair<Span, Helper>> helpers;
};

/// The findings, with the edits that add their prerequisites. Give it all drafts of a rule at once: each helper is put
/// above its first use in a file, under the conditions that its uses share, and gets a guard where two copies could
/// meet. What a file already has is not added again.
std::vector<Finding> addPrerequisites(const Project &project, std::vector<Draft> drafts);

} // namespace culift
