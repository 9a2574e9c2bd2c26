#pragma once

#include "source/extract/references.h"

namespace culift {

/// The `)` that ends a call of the name at `token`, past any template arguments; -1 if it is not called.
int closingParenthesis(const TokenStream &tokens, int token);

/// Whether both ends are spelled in one file, in order, with balanced brackets and no directive between them.
bool isOneStretch(const Files &files, const TokenStream &tokens, TokenRange range);

/// Fills in the call and the arguments of a reference. Their spans lie beside the name, so in a macro's body they are
/// the body's own text.
void describeCall(Reference &reference, int token, const ReferenceContext &context);

} // namespace culift
