#pragma once

#include "model/files.h"
#include "source/extract/ast_index.h"

namespace culift {

struct ReferenceContext {
  const TokenStream &tokens;
  const AstIndex &index;
  const clang::ASTContext &ast;
  const Files &files;
  bool seesToolkit = false; ///< It is CUDA, or includes a header that is or may be the toolkit's.
};

/// A reference, and the token that it was found at. `function`, `onDevice` and `passes` are still to be filled in.
struct LocatedReference {
  Reference reference;
  int token = 0;
};

/// Drops the candidates that are the project's own names, and adds the uses of its textures and surfaces.
std::vector<LocatedReference> confirmReferences(const std::vector<Candidate> &candidates,
                                                const ReferenceContext &context);

} // namespace culift
