#pragma once

#include "source/preprocess/token_stream.h"
#include "source/recover/declaration_outline.h"

namespace culift {

/// The device functions that surely never reach ptxas, because no kernel leads to a mention of their name.
/// `keepsExported`: functions that another unit could call are emitted, as with rdc or -G.
std::vector<TokenRange> findUnemittedCode(const TokenStream &tokens, const Outline &outline, bool keepsExported);

} // namespace culift
