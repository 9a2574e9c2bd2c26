#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <llvm/Support/raw_ostream.h>

namespace culift {

/// Every name that the knowledge base has something to say about.
std::vector<std::string_view> explainedNames();

/// Those that `typed` stands for: itself, or else each that ends in it, as "clockRate" does for a field.
std::vector<std::string_view> namesMeantBy(std::string_view typed, const std::vector<std::string_view> &known);

/// Prints the history of one of explainedNames(), and what replaces it.
void explainName(llvm::raw_ostream &out, std::string_view name);

} // namespace culift
