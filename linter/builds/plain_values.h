#pragma once

#include "model/traced_text.h"

#include <compare>
#include <optional>

namespace culift {

/// Missing where it cannot be known.
using Truth = std::optional<bool>;

std::optional<int64_t> integerOf(std::string_view text);
std::strong_ordering compareVersions(const std::string &left, const std::string &right);
/// A bare name, as of a variable.
bool isName(std::string_view text);
/// The text in one case, with its origins.
TracedText toUpper(const TracedText &text);
TracedText toLower(const TracedText &text);
/// Whether a compiler flag has no bearing on what an upgrade breaks: -Wall, -O2, -fPIC.
bool isHarmlessFlag(std::string_view flag);

} // namespace culift
