#include "source/recover/declaration_outline.h"

#include <clang/Basic/IdentifierTable.h>

namespace culift {
namespace {

namespace tok = clang::tok;

class Outliner {
public:
  explicit Outliner(const TokenStream &tokens) : tokens_(tokens) {}

  std::vector<OutlineEntry> run() {
    for (int at = 0; at < tokens_.size(); ++at)
      at = read(at);
    return std::move(entries_);
  }

private:
  struct Declaration {
    OutlineEntry entry;
    const clang::IdentifierInfo *lastName = nullptr;
    bool isFunction = false;
    bool isExtern = false;
    bool inInitializer = false;
    bool inMemberInitializers = false;
  };

  /// Returns the last token that it took.
  int read(int at) {
    OutlineEntry &entry = current_.entry;
    switch (tokens_[at].getKind()) {
    case tok::identifier:
      current_.lastName = tokens_[at].getIdentifierInfo();
      return std::max(at, tokens_.closingAngle(at + 1));
    case tok::kw_template:
      entry.isTemplated = true;
      return std::max(at, tokens_.closingAngle(at + 1));
    case tok::kw___attribute:
      entry.isDevice |= tokens_.word(at + 3) == "annotate";
      entry.isKernel |= tokens_.word(at + 3) == "annotate" && tokens_.spelling({at + 5, at + 5}) == "\"kernel\"";
      return std::max(at, tokens_.partner(at + 1));
    case tok::kw_operator:
      return readOperator(at);
    case tok::l_paren:
      readParenthesis(at);
      return std::max(at, tokens_.partner(at));
    case tok::l_square:
      return std::max(at, tokens_.partner(at));
    case tok::l_brace:
      return readBrace(at);
    case tok::r_brace:
      std::erase_if(templateScopeEnds_, [&](int end) { return end <= at; });
      return restart(at);
    case tok::semi:
      return readSemicolon(at);
    case tok::kw_namespace:
      return restart(at);
    default:
      entry.isEvaluable |= tokens_[at].isOneOf(tok::kw_constexpr, tok::kw_consteval, tok::kw_auto);
      entry.isInline |= tokens_[at].isOneOf(tok::kw_inline, tok::kw_static);
      current_.isExtern |= tokens_[at].is(tok::kw_extern);
      current_.inInitializer |= tokens_[at].is(tok::equal);
      current_.inMemberInitializers |= tokens_[at].is(tok::colon) && current_.isFunction;
      return at;
    }
  }

  int restart(int at) {
    current_ = {};
    current_.entry.tokens.first = at + 1;
    return at;
  }

  int finish(int last) {
    current_.entry.tokens = {std::max(current_.entry.tokens.first, 0), last};
    current_.entry.isTemplated |= !templateScopeEnds_.empty();
    entries_.push_back(std::move(current_.entry));
    return restart(last);
  }

  int readOperator(int at) {
    current_.isFunction = true;
    at += tokens_[at + 1].is(tok::l_paren) ? 3 : 2;
    while (!tokens_[at].isOneOf(tok::l_paren, tok::semi, tok::eof))
      ++at;
    return std::max(at - 1, tokens_.partner(at));
  }

  void readParenthesis(int at) {
    if (current_.inInitializer || current_.inMemberInitializers || !current_.lastName ||
        !tokens_[at - 1].isOneOf(tok::identifier, tok::greater, tok::greatergreater))
      return;
    current_.isFunction = true;
    current_.entry.names.push_back(current_.lastName);
  }

  int readBrace(int at) {
    const int close = tokens_.partner(at);
    const bool followsName = tokens_[at - 1].isOneOf(tok::identifier, tok::greater);
    if (close < 0)
      return restart(at);
    if (current_.inInitializer || (current_.inMemberInitializers && followsName))
      return close;
    const bool opensClass = tokens_[at - 2].isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum);
    if (current_.isFunction && !opensClass) {
      current_.entry.body = {at, close};
      return finish(close);
    }
    if (current_.entry.isTemplated)
      templateScopeEnds_.push_back(close);
    return restart(at);
  }

  int readSemicolon(int at) {
    // "= default", "= delete" and "= 0" leave nothing to link.
    if (current_.inInitializer || !current_.entry.isDevice || !(current_.isFunction || current_.isExtern))
      return restart(at);
    if (!current_.isFunction)
      current_.entry.names.push_back(current_.lastName);
    return finish(at);
  }

  const TokenStream &tokens_;
  Declaration current_;
  std::vector<int> templateScopeEnds_;
  std::vector<OutlineEntry> entries_;
};

} // namespace

std::vector<OutlineEntry> outlineOf(const TokenStream &tokens) { return Outliner(tokens).run(); }

} // namespace culift
