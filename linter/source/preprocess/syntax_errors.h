#pragma once

#include "model/finding.h"
#include "source/preprocess/token_stream.h"

namespace culift {

/// The first thing that is wrong whatever the unread headers declare or define. The parser's own errors cannot
/// serve: without those headers, valid code raises them too.
std::optional<Gap> findSyntaxError(const TokenStream &tokens);

} // namespace culift
