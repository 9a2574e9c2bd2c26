#pragma once

#include "model/build_facts.h"
#include "source/preprocess/candidates.h"

namespace clang {
class Preprocessor;
}

namespace culift {

/// The function that a launch's configuration is passed to in the parser's input.
constexpr llvm::StringLiteral kLaunchMarker = "__culift_launch";

/// The tokens to parse: the stand-in declarations, then the kept parts of the unit, reworded so that they parse
/// without its headers.
///  - A name from a header that is not read, `thrust::pair<int, int>::first_type`, becomes one identifier, which the
///    parser can then make up as a type or a value.
///  - `k<<<a, b>>>(x)` becomes `k(x), __culift_launch(a, b)`, which is right on the host and the device alike.
std::vector<clang::Token> makeParserInput(TokenStream &tokens, const std::vector<Candidate> &candidates,
                                          Language language, clang::Preprocessor &preprocessor);

} // namespace culift
