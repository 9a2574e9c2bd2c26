#include "rules/warp_calls/warp_instructions.h"

#include "text/tokens.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

/// The statement's text with escapes and comments blanked, and where each byte of it is written.
struct Listing {
  std::string text;
  std::vector<Span> origins;

  void append(const Token &literal) {
    const bool isRaw = literal.text.starts_with('R');
    const size_t begin = literal.text.find(isRaw ? '(' : '"') + 1;
    const size_t end = literal.text.rfind(isRaw ? ')' : '"');
    for (size_t at = begin; at < end; ++at) {
      origins.push_back({literal.span.file, static_cast<uint32_t>(literal.span.offset + at), 1});
      if (isRaw || literal.text[at] != '\\')
        text += literal.text[at];
      else
        text += literal.text[++at] == 'n' ? '\n' : ' ';
    }
  }

  void appendUnknown() {
    text += '_';
    origins.emplace_back();
  }

  void blankComments() {
    for (size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
      const llvm::StringRef rest = llvm::StringRef(text).substr(at);
      if (!rest.starts_with("//") && !rest.starts_with("/*"))
        continue;
      const size_t length = rest.starts_with("//") ? rest.find('\n') : std::min(rest.find("*/"), rest.size()) + 2;
      const size_t blanked = std::min(length, rest.size());
      text.replace(at, blanked, blanked, ' ');
    }
  }
};

Listing listingOf(const Files &files, const Reference &statement) {
  Listing listing;
  for (const Argument &argument : statement.arguments) {
    if (!argument.span) {
      listing.appendUnknown();
      continue;
    }
    for (const Token &token : tokensIn(files, argument.span))
      token.kind == Token::Kind::String ? listing.append(token) : listing.appendUnknown();
  }
  listing.blankComments();
  return listing;
}

} // namespace

std::vector<WarpInstruction> unsyncedInstructionsIn(const Files &files, const Reference &statement) {
  static const llvm::Regex instruction(
      "(^|[;{}:[:space:]])(@(!?[%$_[:alnum:]]+)[[:space:]]+)?((shfl|vote)(\\.[._[:alnum:]]+))[^;]*(;?)");
  static const llvm::Regex branch("(^|[^_[:alnum:]])(bra|brx|ret|exit)([^_[:alnum:]]|$)");
  const Listing listing = listingOf(files, statement);
  const auto originOf = [&](llvm::StringRef part) { return listing.origins[part.data() - listing.text.data()]; };

  std::vector<WarpInstruction> found;
  llvm::SmallVector<llvm::StringRef> groups;
  for (llvm::StringRef rest = listing.text; instruction.match(rest, &groups);
       rest = rest.substr(groups[0].end() - rest.begin())) {
    // What a macro supplies may be the .sync itself. In "shfl." #mode ".b32" it stands for the mode.
    if (groups[6].contains(".sync") || (groups[6].contains('_') && groups[6] != "._.b32"))
      continue;
    const Span opcode = originOf(groups[5]);
    found.push_back({.name = groups[4].str(),
                     .opcode = {opcode.file, opcode.offset, static_cast<uint32_t>(groups[5].size())},
                     .semicolon = groups[7].empty() ? Span{} : originOf(groups[7]),
                     .guard = groups[3].str(),
                     .guardStart = groups[2].empty() ? Span{} : originOf(groups[2]).atStart(),
                     .followsBranch = branch.match(listing.text)});
  }
  return found;
}

} // namespace culift
