#pragma once

#include "source/recover/declaration_outline.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

/// The declarations that some chosen ones lead to. It goes by name alone, so it errs towards reaching.
class DeclarationReach {
public:
  /// `readsBody` says for which entries the names in the body lead on too.
  DeclarationReach(const TokenStream &tokens, const Outline &outline, std::function<bool(size_t)> readsBody);

  void add(size_t entry);
  void addName(const clang::IdentifierInfo *name);
  /// Call once, after the last addition. What stands in no entry, and what has no name, counts as added.
  std::vector<bool> finish();

private:
  void read(TokenRange range, bool isCode = false);
  void name(llvm::ArrayRef<unsigned> entries);
  void readEntry(size_t index);
  void consider(size_t index);
  void indexOperator(size_t index);

  const TokenStream &tokens_;
  const Outline &outline_;
  std::function<bool(size_t)> readsBody_;
  std::vector<bool> isReached_;
  std::vector<bool> isNamed_;
  std::vector<size_t> pending_;
  llvm::DenseSet<const clang::IdentifierInfo *> mentioned_, classNames_;
  llvm::DenseMap<const clang::IdentifierInfo *, llvm::SmallVector<unsigned, 2>> byName_, byQualifier_, byOperand_;
};

} // namespace culift
