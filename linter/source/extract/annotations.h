#pragma once

#include "model/source_facts.h"

namespace clang {
class FunctionDecl;
class VarDecl;
} // namespace clang

namespace culift {

// CUDA's qualifiers reach the AST as annotations; see compiler-macros.tsv.

Function::Space spaceOf(const clang::FunctionDecl &function);
Variable::Storage storageOf(const clang::VarDecl &variable);
bool isTextureOrSurface(const clang::VarDecl &variable);

} // namespace culift
