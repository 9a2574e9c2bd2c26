#include "source/recover/declaration_reach.h"

#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/Sequence.h>

namespace culift {

namespace tok = clang::tok;

DeclarationReach::DeclarationReach(const TokenStream &tokens, const Outline &outline,
                                   std::function<bool(size_t)> readsBody)
    : tokens_(tokens), outline_(outline), readsBody_(std::move(readsBody)), isReached_(outline.size()),
      isNamed_(outline.size()) {
  for (const auto &[index, entry] : llvm::enumerate(outline)) {
    if (entry.kind == OutlineEntry::Kind::Class)
      classNames_.insert_range(entry.names);
    for (const clang::IdentifierInfo *name : entry.names)
      byName_[name].push_back(index);
    if (entry.qualifier)
      byQualifier_[entry.qualifier].push_back(index);
    // A range-based loop calls these without naming them.
    const bool isImplicit = entry.isOperator() || llvm::any_of(entry.names, [](const clang::IdentifierInfo *name) {
                              return name->isStr("begin") || name->isStr("end");
                            });
    if (isImplicit && entry.owner < 0 && !entry.qualifier)
      indexOperator(index);
    else if (entry.names.empty() ? tokens[entry.tokens.first].isNot(tok::kw_static_assert)
                                 : isImplicit || (entry.owner >= 0 && entry.shapesClass))
      isNamed_[index] = true;
  }
}

/// A free operator is found through the types of its operands, and one that is defined only where code names them.
void DeclarationReach::indexOperator(size_t index) {
  const OutlineEntry &entry = outline_[index];
  const TokenRange header{entry.tokens.first, tokens_.closingAngle(entry.tokens.first + 1)};
  bool hasType = false;
  for (int at = entry.parameters.first; at < entry.parameters.last; ++at) {
    const clang::IdentifierInfo *name = tokens_[at].is(tok::identifier) ? tokens_[at].getIdentifierInfo() : nullptr;
    const bool namesParameter = tokens_[at + 1].isOneOf(tok::comma, tok::r_paren) &&
                                !tokens_[at - 1].isOneOf(tok::l_paren, tok::comma, tok::coloncolon, tok::kw_const);
    if (!name || namesParameter || tokens_[at + 1].is(tok::coloncolon) ||
        (header && llvm::any_of(llvm::seq(header.first, header.last),
                                [&](int each) { return tokens_.word(each) == name->getName(); })))
      continue;
    (entry.body ? byOperand_ : byName_)[name].push_back(index);
    hasType = true;
  }
  isNamed_[index] = !hasType;
}

void DeclarationReach::add(size_t entry) {
  for (int index = static_cast<int>(entry); index >= 0 && !isReached_[index]; index = outline_[index].owner) {
    isReached_[index] = true;
    pending_.push_back(index);
  }
}

/// A member waits for its class, however common its name.
void DeclarationReach::consider(size_t index) {
  const OutlineEntry &entry = outline_[index];
  if (isNamed_[index] && (entry.owner < 0 || isReached_[entry.owner]) &&
      (!entry.qualifier || mentioned_.contains(entry.qualifier) || !classNames_.contains(entry.qualifier)))
    add(index);
}

void DeclarationReach::name(llvm::ArrayRef<unsigned> entries) {
  for (const unsigned index : entries) {
    isNamed_[index] = true;
    consider(index);
  }
}

void DeclarationReach::addName(const clang::IdentifierInfo *name) {
  if (!mentioned_.insert(name).second)
    return;
  if (const auto named = byName_.find(name); named != byName_.end())
    this->name(named->second);
  if (const auto qualified = byQualifier_.find(name); qualified != byQualifier_.end())
    for (const unsigned index : qualified->second)
      consider(index);
}

void DeclarationReach::read(TokenRange range, bool isCode) {
  for (int at = range.first; at <= range.last; ++at) {
    // Nothing is needed to name a namespace, and a function of the same name may lead to much.
    if (tokens_[at].is(tok::kw_namespace)) {
      while (tokens_[at + 1].isOneOf(tok::identifier, tok::coloncolon))
        ++at;
      continue;
    }
    if (tokens_[at].isNot(tok::identifier))
      continue;
    const clang::IdentifierInfo *word = tokens_[at].getIdentifierInfo();
    addName(word);
    if (const auto operators = isCode ? byOperand_.find(word) : byOperand_.end(); operators != byOperand_.end())
      name(std::exchange(operators->second, {}));
  }
}

void DeclarationReach::readEntry(size_t index) {
  const OutlineEntry &entry = outline_[index];
  int next = entry.tokens.first;
  for (size_t member = index + 1; member < outline_.size() && entry.tokens.contains(outline_[member].tokens.first);
       ++member)
    if (std::cmp_equal(outline_[member].owner, index)) {
      read({std::exchange(next, outline_[member].tokens.last + 1), outline_[member].tokens.first - 1});
      consider(member);
    }
  const bool isCode = entry.body && readsBody_(index);
  read({next, entry.body && !isCode ? entry.body.first : entry.tokens.last}, isCode);
}

std::vector<bool> DeclarationReach::finish() {
  int next = 0;
  for (const auto &[index, entry] : llvm::enumerate(outline_))
    if (entry.owner < 0) {
      read({std::exchange(next, entry.tokens.last + 1), entry.tokens.first - 1});
      consider(index);
    }
  read({next, tokens_.size() - 1});
  while (!pending_.empty()) {
    const size_t index = pending_.back();
    pending_.pop_back();
    readEntry(index);
  }
  return std::move(isReached_);
}

} // namespace culift
