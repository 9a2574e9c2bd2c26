#pragma once

#include "model/span.h"
#include "model/version.h"

#include <string>

namespace culift {

/// A place outside the code that names a CUDA release: an image, a CI job, a package or a module.
struct Pin {
  enum class Gives { Library, Hint, Toolkit };

  std::string kind; ///< "image", "CuPy wheel".
  Span span;        ///< Where the release is written.
  std::string text; ///< With its variables filled in.
  Version release;
  bool hasMinor = false;
  Gives gives = Gives::Library;
  std::string successor;  ///< The spelling for the target, where a table has it.
  Span certainName;       ///< What the successor replaces, if it is sure to exist and nothing else must change.
  bool isMissing = false; ///< No such package exists.
  std::string hostKind;   ///< Of the pin that gives the toolkit of its image or job.
  /// A pin of another major release that is installed along with this one.
  Span clash;
  std::string clashText;

  std::string releaseName() const { return hasMinor ? release.str() : std::to_string(release.major); }
  auto operator<=>(const Pin &) const = default;
};

} // namespace culift
