#pragma once

#include "builds/words.h"
#include "model/build_facts.h"

#include <span>

namespace culift {

enum class OptionSyntax { Nvcc, Host };

/// The options among `words[first...]`, in order. Any other word is given as an option without a name.
std::vector<Option> parseOptions(OptionSyntax syntax, std::span<const TracedText> words, size_t first);
/// The option's value, split at commas if it is a list.
Words valuesOf(OptionSyntax syntax, const Option &option);

/// What the options of an nvcc command ask for.
std::vector<CodeRequest> codeRequestsOf(std::span<const Option> options);

} // namespace culift
