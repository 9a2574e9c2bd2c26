#include "text/file_index.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace culift {
namespace {

class Indexer {
public:
  Indexer(std::string_view text, FileIndex &index) : text_(text), index_(index) {}

  void read(const Token &token) {
    if (token.startsLine)
      endDirective();
    if (token.inDirective)
      line_.push_back(token);
    if (token.kind == Token::Kind::Word)
      readWord(token);
    else if (token.text == "<<<" && !last_.starts_with('<') && last_ != "operator" &&
             text_.substr(token.span.end(), 1) != "<")
      index_.hasCudaSyntax = true;
    if (isInUsing_)
      readUsing(token);
    isInUsing_ |= token.text == "using" && !token.inDirective;
    if (token.text != "(")
      last_ = token.text;
  }

  void finish(Path file) {
    endDirective();
    while (open_ >= 0)
      closeGroup(Span::between(file, text_.size(), text_.size()));
    for (const char *qualifier : {"__global__", "__device__", "__constant__"})
      index_.hasCudaSyntax |= index_.mentions(qualifier);
  }

private:
  void readWord(const Token &token) {
    index_.words.insert(token.text);
    if (last_ == "defined" || last_ == "ifdef" || last_ == "ifndef")
      index_.testedMacros.push_back(token.text);
    else if (last_ == "namespace" && !isInUsing_)
      index_.namespaces.push_back(token.text);
    if (token.text == "__has_include")
      readIncludeName(token.span.end(), /*isProbe=*/true);
  }

  void readUsing(const Token &token) {
    if (token.text == ";" && !using_.empty())
      index_.usings.push_back(using_);
    isInUsing_ = token.kind == Token::Kind::Word || token.text == "::";
    if (!isInUsing_)
      using_.clear();
    else if (token.text != "namespace" && (token.text != "::" || !using_.empty()))
      using_ += token.text;
  }

  /// From the text, since a name in angle brackets is no token outside the preprocessor.
  void readIncludeName(size_t offset, bool isProbe) {
    const llvm::StringRef rest = llvm::StringRef(text_).substr(offset).ltrim(" \t(");
    const bool isAngled = rest.starts_with("<");
    if (isAngled || rest.starts_with("\""))
      index_.includes.push_back({rest.slice(1, rest.find_first_of(isAngled ? ">\n" : "\"\n", 1)).str(), isAngled,
                                 isProbe, open_, line_.empty() ? 0 : line_.front().span.offset});
    else
      index_.hasComputedInclude |= !isProbe;
  }

  void endDirective() {
    if (line_.size() > 1)
      addDirective();
    line_.clear();
  }

  void addDirective() {
    const Span span = line_.front().span.through(line_.back().span);
    const bool hasOperands = line_.size() > 2;
    FileIndex::Directive directive{line_[1].text, hasOperands ? line_[2].text : "", span,
                                   hasOperands ? line_[2].span.through(span) : span.atEnd()};
    const std::string_view keyword = directive.keyword;
    if (keyword.starts_with("if"))
      openBranch({.group = span, .parent = open_}, span);
    else if (keyword.starts_with("el") && open_ >= 0)
      continueGroup(span);
    else if (keyword == "endif" && open_ >= 0)
      closeGroup(span);
    else if (keyword.starts_with("include") || keyword == "import")
      readIncludeName(directive.operands.offset, /*isProbe=*/false);
    else if (keyword == "define" && open_ >= 0 && directive.subject == guard_)
      index_.branches[open_].isIncludeGuard = true;
    const bool asksIfUndefined =
        keyword == "ifndef" || (keyword == "if" && directive.subject == "!" && line_.size() > 4 && line_.size() <= 7);
    guard_ = asksIfUndefined && !index_.testedMacros.empty() ? index_.testedMacros.back() : "";
    directive.branch = open_;
    index_.directives.push_back(directive);
  }

  void openBranch(FileIndex::Branch branch, Span directive) {
    branch.directive = index_.directives.size();
    branch.body = directive.atEnd();
    for (const Token &token : llvm::drop_begin(line_, 2))
      if (token.kind == Token::Kind::Word && token.text != "defined")
        branch.words.push_back(token.text);
    open_ = index_.branches.size();
    index_.branches.push_back(std::move(branch));
  }

  void continueGroup(Span directive) {
    FileIndex::Branch &last = index_.branches[open_];
    last.body = last.body.through(directive.atStart());
    last.next = index_.branches.size();
    last.isIncludeGuard = false;
    openBranch({.group = last.group, .parent = last.parent, .previous = open_}, directive);
  }

  void closeGroup(Span directive) {
    FileIndex::Branch &last = index_.branches[open_];
    last.body = last.body.through(directive.atStart());
    for (int at = open_; at >= 0; at = index_.branches[at].previous)
      index_.branches[at].group = index_.branches[at].group.through(directive);
    open_ = last.parent;
  }

  std::string_view text_;
  FileIndex &index_;
  std::vector<Token> line_;
  std::string_view last_;
  std::string_view guard_; ///< The macro that the last directive asked to be undefined.
  std::string using_;
  bool isInUsing_ = false;
  int open_ = -1;
};

FileIndex makeIndex(const Files &files, Path file) {
  FileIndex index;
  llvm::Expected<std::string_view> text = files.read(file);
  if (!text) {
    index.problem = llvm::toString(text.takeError());
    return index;
  }
  index.contentHash = llvm::xxh3_64bits(llvm::StringRef(*text));
  if (text->substr(0, 2).find('\0') != std::string_view::npos || text->starts_with(markOf(Encoding::Utf16Little)) ||
      text->starts_with(markOf(Encoding::Utf16Big))) {
    index.problem = "it is neither UTF-8 nor whole UTF-16 with a byte-order mark; save it as UTF-8";
    return index;
  }
  Indexer indexer(*text, index);
  forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) { indexer.read(token); });
  indexer.finish(file);
  return index;
}

} // namespace

int FileIndex::branchAt(uint32_t offset) const {
  const auto after =
      std::ranges::upper_bound(directives, offset, {}, [](const Directive &each) { return each.span.end(); });
  return after == directives.begin() ? -1 : after[-1].branch;
}

int FileIndex::conditionalOf(int branch) const {
  while (branch >= 0 && branches[branch].isIncludeGuard)
    branch = branches[branch].parent;
  return branch;
}

llvm::SmallVector<const FileIndex::Branch *> FileIndex::branchesDeciding(int branch) const {
  llvm::SmallVector<const Branch *> deciding;
  for (; branch >= 0; branch = branches[branch].previous >= 0 ? branches[branch].previous : branches[branch].parent)
    if (!branches[branch].isIncludeGuard)
      deciding.push_back(&branches[branch]);
  return deciding;
}

std::vector<std::string_view> FileIndex::wordsOver(int branch) const {
  std::vector<std::string_view> over;
  for (const Branch *each : branchesDeciding(branch))
    llvm::append_range(over, each->words);
  return over;
}

const FileIndex::Directive &FileIndex::directiveAt(uint32_t offset) const {
  static const Directive none;
  const auto after =
      std::ranges::upper_bound(directives, offset, {}, [](const Directive &each) { return each.span.offset; });
  return after == directives.begin() ? none : after[-1];
}

std::span<const FileIndex::Directive> FileIndex::directivesIn(Span span) const {
  const auto offsetOf = [](const Directive &each) { return each.span.offset; };
  return {std::ranges::lower_bound(directives, span.offset, {}, offsetOf),
          std::ranges::lower_bound(directives, span.end(), {}, offsetOf)};
}

const FileIndex &indexOf(const Files &files, Path file) { return files.derived(file, makeIndex); }

std::vector<Token> tokensOutsideConditions(const Files &files, Path file) {
  const FileIndex &index = indexOf(files, file);
  std::vector<Token> outside;
  llvm::copy_if(tokensOf(files, file), std::back_inserter(outside),
                [&](const Token &token) { return !token.inDirective && !index.isConditional(token.span.offset); });
  return outside;
}

} // namespace culift
