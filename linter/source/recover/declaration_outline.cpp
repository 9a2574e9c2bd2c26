#include "source/recover/declaration_outline.h"

#include <clang/Basic/IdentifierTable.h>

namespace culift {
namespace {

namespace tok = clang::tok;
using Kind = OutlineEntry::Kind;

class Outliner {
public:
  explicit Outliner(const TokenStream &tokens) : tokens_(tokens) { restart(-1); }

  Outline run() {
    for (int at = 0; at < tokens_.size(); ++at)
      at = read(at);
    return std::move(entries_);
  }

private:
  struct Declaration {
    OutlineEntry entry;
    const clang::IdentifierInfo *lastName = nullptr;
    const clang::IdentifierInfo *className = nullptr; ///< Once its bases have begun.
    bool hasClassKey = false;
    bool isEnum = false;
    bool isAlias = false;
    bool isExtern = false;
    bool isShared = false;
    bool isNamespace = false;
    bool inInitializer = false;
    bool inMemberInitializers = false;
  };

  struct OpenClass {
    int entry = 0;
    int close = 0;
  };

  bool isFunction() const { return current_.entry.kind == Kind::Function; }

  /// Returns the last token that it took.
  int read(int at) {
    OutlineEntry &entry = current_.entry;
    switch (tokens_[at].getKind()) {
    case tok::identifier:
      return readName(at);
    case tok::kw_template:
      entry.isTemplated = true;
      return std::max(at, tokens_.closingAngle(at + 1));
    case tok::kw___attribute:
      noteQualifier(qualifierAt(tokens_, at));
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
      return !classes_.empty() && classes_.back().close <= at ? closeClass(at) : restart(at);
    case tok::semi:
      return readSemicolon(at);
    case tok::colon:
      if (tokens_[at - 1].isOneOf(tok::kw_public, tok::kw_protected, tok::kw_private))
        return restart(at);
      current_.inMemberInitializers |= isFunction();
      current_.className = current_.className ? current_.className : current_.lastName;
      return at;
    case tok::kw_namespace:
      restart(at);
      current_.isNamespace = true;
      return at;
    default:
      noteKeyword(tokens_[at]);
      return at;
    }
  }

  void noteQualifier(llvm::StringRef qualifier) {
    current_.entry.isDevice |= !qualifier.empty() && qualifier != "host";
    current_.entry.isKernel |= qualifier == "kernel";
    current_.isShared |= qualifier == "shared";
  }

  void noteKeyword(const clang::Token &token) {
    OutlineEntry &entry = current_.entry;
    entry.isEvaluable |= token.isOneOf(tok::kw_constexpr, tok::kw_consteval, tok::kw_auto);
    entry.isInline |= token.isOneOf(tok::kw_inline, tok::kw_static);
    entry.shapesClass |= token.is(tok::kw_virtual);
    current_.hasClassKey |= token.isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union);
    entry.isFriend |= token.is(tok::kw_friend);
    current_.isEnum |= token.is(tok::kw_enum);
    current_.isAlias |= token.isOneOf(tok::kw_typedef, tok::kw_using, tok::kw_friend);
    current_.isExtern |= token.is(tok::kw_extern);
    current_.inInitializer |= token.is(tok::equal);
  }

  int readName(int at) {
    OutlineEntry &entry = current_.entry;
    if (const clang::IdentifierInfo &word = *tokens_[at].getIdentifierInfo();
        word.isStr("final") || word.isStr("override")) {
      entry.shapesClass |= isFunction();
      return at;
    }
    const int last = std::max(at, tokens_.closingAngle(at + 1));
    if (isFunction() || current_.inInitializer) {
      // As the b in `int a = 1, b = 2;`.
      if (!isFunction() && tokens_[at - (tokens_[at - 1].is(tok::star) ? 2 : 1)].is(tok::comma))
        entry.names.push_back(tokens_[at].getIdentifierInfo());
      current_.lastName = tokens_[at].getIdentifierInfo();
      return last;
    }
    entry.qualifier = tokens_[at - 1].isOneOf(tok::coloncolon, tok::tilde) ? current_.lastName : nullptr;
    current_.lastName = tokens_[at].getIdentifierInfo();
    if (!current_.className &&
        tokens_[last + 1].isOneOf(tok::semi, tok::comma, tok::equal, tok::l_square, tok::kw___attribute))
      entry.names.push_back(current_.lastName);
    return last;
  }

  int restart(int at) {
    current_ = {};
    current_.entry.tokens.first = at + 1;
    return at;
  }

  int finish(int last) {
    OutlineEntry &entry = current_.entry;
    entry.tokens.last = last;
    entry.owner = classes_.empty() ? -1 : classes_.back().entry;
    entry.isTemplated |= entry.owner >= 0 && entries_[entry.owner].isTemplated;
    entries_.push_back(std::move(entry));
    return restart(last);
  }

  int readOperator(int at) {
    OutlineEntry &entry = current_.entry;
    entry.kind = Kind::Function;
    entry.names.clear();
    entry.qualifier = tokens_[at - 1].is(tok::coloncolon) ? current_.lastName : nullptr;
    at += tokens_[at + 1].is(tok::l_paren) ? 3 : 2;
    while (!tokens_[at].isOneOf(tok::l_paren, tok::semi, tok::eof))
      ++at;
    entry.parameters = {at, tokens_.partner(at)};
    return std::max(at - 1, tokens_.partner(at));
  }

  void addNamesIn(int open) {
    for (int at = open; at < tokens_.partner(open); ++at)
      if (tokens_[at].is(tok::identifier))
        current_.entry.names.push_back(tokens_[at].getIdentifierInfo());
  }

  void readParenthesis(int at) {
    OutlineEntry &entry = current_.entry;
    if (current_.inInitializer || current_.inMemberInitializers)
      return;
    // As in `Result (*handler)(int)`.
    if (tokens_[at + 1].isOneOf(tok::star, tok::amp) && !isFunction())
      return addNamesIn(at);
    if (!current_.lastName || (tokens_[at - 1].isNot(tok::identifier) && tokens_.angleStep(at - 1) >= 0) ||
        entry.isOperator())
      return;
    if (std::exchange(entry.kind, Kind::Function) != Kind::Function)
      entry.names.clear();
    entry.names.push_back(current_.lastName);
    entry.parameters = {at, tokens_.partner(at)};
  }

  int readBrace(int at) {
    OutlineEntry &entry = current_.entry;
    const int close = tokens_.partner(at);
    const bool followsName = tokens_[at - 1].is(tok::identifier) || tokens_.angleStep(at - 1) < 0;
    if (close < 0 || current_.isNamespace)
      return restart(at);
    if (current_.inInitializer || (current_.inMemberInitializers && followsName && !current_.hasClassKey))
      return close;
    const bool opensType = tokens_[at - 2].isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum) ||
                           (current_.hasClassKey && followsName && tokens_[close + 1].is(tok::semi));
    if (isFunction() && !opensType) {
      entry.body = {at, close};
      return finish(close);
    }
    const bool isNamed = followsName || current_.className;
    if (const auto *name = current_.className ? current_.className : current_.lastName; name && isNamed)
      entry.names.push_back(name);
    if (current_.isEnum) {
      entry.kind = Kind::Other;
      current_.className = nullptr;
      addNamesIn(at);
    }
    if (current_.isEnum || !current_.hasClassKey)
      return current_.isEnum || followsName ? close : restart(at);
    entry.kind = Kind::Class;
    entry.qualifier = nullptr;
    finish(close);
    classes_.push_back({static_cast<int>(entries_.size()) - 1, close});
    return restart(at);
  }

  /// Takes in what the class declares behind its brace, as in `typedef struct {...} Point;`.
  int closeClass(int brace) {
    OutlineEntry &entry = entries_[classes_.pop_back_val().entry];
    int at = brace + 1;
    for (;
         tokens_[at].isOneOf(tok::identifier, tok::star, tok::comma, tok::l_square, tok::l_brace, tok::kw___attribute);
         ++at) {
      if (tokens_[at].is(tok::identifier))
        entry.names.push_back(tokens_[at].getIdentifierInfo());
      if (tokens_[at].is(tok::kw___attribute))
        entry.isDevice |= !qualifierAt(tokens_, at++).empty();
      at = std::max(at, tokens_.partner(at));
    }
    entry.shapesClass = at > brace + 1;
    if (tokens_[at].is(tok::semi))
      return restart(entry.tokens.last = at);
    entry.names.clear();
    restart(brace);
    current_.isNamespace = true; // The rest belongs to the class, so it must not be dropped by itself.
    return brace;
  }

  int readSemicolon(int at) {
    OutlineEntry &entry = current_.entry;
    if (current_.isNamespace || at == entry.tokens.first)
      return restart(at);
    // "= default", "= delete" and "= 0" leave nothing to link.
    const bool isDeductionGuide = tokens_[entry.parameters.last + 1].is(tok::arrow) && !entry.isEvaluable;
    entry.isExternal =
        !current_.inInitializer && (isFunction() ? !isDeductionGuide : current_.isExtern && !current_.isShared);
    entry.shapesClass |= !isFunction() && !entry.isInline && !current_.isAlias && !current_.isEnum;
    return finish(at);
  }

  const TokenStream &tokens_;
  Declaration current_;
  llvm::SmallVector<OpenClass> classes_;
  Outline entries_;
};

} // namespace

Outline outlineOf(const TokenStream &tokens) { return Outliner(tokens).run(); }

llvm::StringRef qualifierAt(const TokenStream &tokens, int at) {
  const clang::Token &text = tokens[at + 5];
  if (tokens[at].isNot(tok::kw___attribute) || tokens.word(at + 3) != "annotate" || text.isNot(tok::string_literal))
    return "";
  return llvm::StringRef(text.getLiteralData(), text.getLength()).trim('"');
}

int entryAround(const Outline &outline, int token) {
  const auto after =
      std::ranges::upper_bound(outline, token, {}, [](const OutlineEntry &each) { return each.tokens.first; });
  int index = static_cast<int>(after - outline.begin()) - 1;
  while (index >= 0 && !outline[index].tokens.contains(token))
    index = outline[index].owner;
  return index;
}

} // namespace culift
