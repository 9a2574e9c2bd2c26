#include "source/recover/idle_code.h"

#include "source/recover/declaration_reach.h"

#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/Sequence.h>

namespace culift {
namespace {

namespace tok = clang::tok;

/// A long one is a table of tuning parameters, whose values no rule asks for.
bool mayGiveConstant(const OutlineEntry &entry) {
  constexpr int kLongestBody = 200;
  return entry.isEvaluable && entry.body.last - entry.body.first <= kLongestBody;
}

/// The device code that another unit could use, or could define a second time.
void addDeviceSymbols(const TokenStream &tokens, const Outline &outline, DeclarationReach &reach) {
  llvm::DenseSet<const clang::IdentifierInfo *> declared;
  for (const auto &[index, entry] : llvm::enumerate(outline)) {
    if (entry.isDevice && entry.isExternal && entry.kind == OutlineEntry::Kind::Function) {
      declared.insert_range(entry.names);
      continue;
    }
    const bool wasDeclared =
        entry.body &&
        (entry.qualifier || llvm::any_of(entry.names, [&](auto *name) { return declared.contains(name); }));
    const bool isSpecialisation =
        tokens[entry.tokens.first].is(tok::kw_template) && tokens[entry.tokens.first + 2].is(tok::greater);
    const bool isEverywhere =
        entry.body && (isSpecialisation ? entry.isInline && !entry.isKernel
                                        : entry.isInline || (entry.isTemplated && !wasDeclared) || entry.owner >= 0);
    const bool isDevice =
        entry.isDevice || (entry.body && !entry.names.empty() && declared.contains(entry.names.back()));
    if (isDevice && (!isEverywhere || tokens.isInMainFile(entry.tokens.last)))
      reach.add(index);
  }
}

/// What the parse needs to say whose name a candidate is, and which function it stands in.
void addCandidates(const TokenStream &tokens, const Outline &outline, const std::vector<Candidate> &candidates,
                   DeclarationReach &reach) {
  llvm::DenseSet<const clang::IdentifierInfo *> words;
  llvm::DenseSet<const clang::IdentifierInfo *> namespaces;
  for (int at = 0; at < tokens.size(); ++at)
    if (tokens[at].is(tok::kw_namespace) && tokens[at - 1].isNot(tok::kw_using) && tokens[at + 1].is(tok::identifier))
      namespaces.insert(tokens[at + 1].getIdentifierInfo());
  for (const Candidate &candidate : candidates) {
    // Nothing but the first word can make `thrust::sort` the project's, unless it opens that namespace too.
    if (const clang::IdentifierInfo *first = tokens[candidate.tokens.first].getIdentifierInfo();
        candidate.need == Candidate::Need::Nothing && candidate.tokens.first < candidate.tokens.last &&
        !namespaces.contains(first)) {
      words.insert(first);
      continue;
    }
    if (const int index = entryAround(outline, candidate.tokens.first);
        index >= 0 && candidate.need != Candidate::Need::Word)
      reach.add(index);
    for (int at = candidate.tokens.first; at <= candidate.tokens.last; at += 2)
      words.insert(tokens[at].getIdentifierInfo());
  }
  const auto hasToolkitOperand = [&](TokenRange range) {
    return range && llvm::any_of(llvm::seq(range.first, range.last),
                                 [&](int at) { return hasOperatorsInToolkit(tokens.word(at)); });
  };
  for (const auto &[index, entry] : llvm::enumerate(outline)) {
    const bool isAlias = tokens[entry.tokens.first].isOneOf(tok::kw_typedef, tok::kw_using);
    if (llvm::any_of(entry.names, [&](const auto *name) { return words.contains(name); }) ||
        (entry.owner < 0 && (entry.isOperator() || isAlias) && hasToolkitOperand(entry.tokens)))
      reach.add(index);
  }
}

std::vector<TokenRange> idleEntries(const TokenStream &tokens, const Outline &outline,
                                    const std::vector<Candidate> &candidates, const std::vector<bool> &needsBody) {
  const auto keepsBody = [&](size_t index) { return needsBody[index] || mayGiveConstant(outline[index]); };
  DeclarationReach reach(tokens, outline, keepsBody);
  for (size_t index = 0; index < outline.size(); ++index)
    if (needsBody[index])
      reach.add(index);
  addDeviceSymbols(tokens, outline, reach);
  addCandidates(tokens, outline, candidates, reach);
  const std::vector<bool> isReached = reach.finish();

  std::vector<TokenRange> idle;
  for (const auto &[index, entry] : llvm::enumerate(outline)) {
    if (const TokenRange inside{entry.body.first + 1, entry.body.last - 1}; isReached[index]) {
      if (entry.body && inside && !keepsBody(index))
        idle.push_back(inside);
    } else if (!idle.empty() && idle.back().last + 1 >= entry.tokens.first) {
      idle.back().last = std::max(idle.back().last, entry.tokens.last);
    } else {
      idle.push_back(entry.tokens);
    }
  }
  return idle;
}

/// Lookup tables of thousands of numbers can outweigh all the code of a unit. The first number is enough.
void addNumberTables(const TokenStream &tokens, TokenRange within, std::vector<TokenRange> &idle) {
  constexpr int kShortestTable = 256;
  for (int at = within.first; at <= within.last; ++at) {
    const int close = tokens.partner(at);
    if (tokens[at].is(tok::l_brace) && close - at > kShortestTable && tokens[at + 1].is(tok::numeric_constant) &&
        llvm::all_of(llvm::seq(at + 1, close),
                     [&](int each) { return tokens[each].isOneOf(tok::numeric_constant, tok::comma, tok::minus); }))
      idle.push_back({at + 2, close - 1});
  }
}

} // namespace

std::vector<TokenRange> findIdleCode(const TokenStream &tokens, const Outline &outline,
                                     const std::vector<Candidate> &candidates, const std::vector<bool> &needsBody) {
  std::vector<TokenRange> idle = idleEntries(tokens, outline, candidates, needsBody);
  const size_t bodies = idle.size();
  for (size_t gap = 0; gap <= bodies; ++gap)
    addNumberTables(
        tokens, {gap == 0 ? 0 : idle[gap - 1].last + 1, gap == bodies ? tokens.size() - 1 : idle[gap].first - 1}, idle);
  std::ranges::inplace_merge(idle, idle.begin() + bodies, {}, &TokenRange::first);
  return idle;
}

} // namespace culift
