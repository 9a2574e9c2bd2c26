#pragma once

#include "model/finding.h"

#include <llvm/Support/raw_ostream.h>

namespace culift {

/// The parameters of a terminal's "select graphic rendition" sequence.
struct Style {
  std::string_view code;
};

inline constexpr Style kBold{"1"}, kFaint{"2"}, kRed{"31"}, kGreen{"32"};
inline constexpr Style kBoldRed{"1;31"}, kBoldGreen{"1;32"}, kBoldYellow{"1;33"}, kBoldCyan{"1;36"};

inline Style styleOf(Severity severity) {
  return severity == Severity::Error ? kBoldRed : severity == Severity::Warning ? kBoldYellow : kBoldCyan;
}

/// Prints as `text`, in its style if the stream has colours enabled.
struct Styled {
  Style style;
  std::string_view text;
};

inline llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const Styled &styled) {
  if (!out.colors_enabled() || styled.text.empty())
    return out << styled.text;
  return out << "\033[" << styled.style.code << 'm' << styled.text << "\033[0m";
}

} // namespace culift
