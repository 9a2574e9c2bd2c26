#pragma once

#include <string_view>

namespace culift {

/// See rules/data/known-functions.tsv.
enum class Behaviour { Unknown, Computes, ByValue, Cooperates, Inspects, Launches };

Behaviour behaviourOf(std::string_view qualifiedName);

} // namespace culift
