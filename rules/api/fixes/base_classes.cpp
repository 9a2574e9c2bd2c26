#include "code/token_brackets.h"
#include "program/unit_headers.h"
#include "rules/api/fixes/fixer.h"
#include "text/file_index.h"
#include "text/lines.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

bool isAccess(llvm::StringRef word) { return llvm::is_contained({"public", "protected", "private"}, word); }

/// The `struct` or `class` whose list of bases holds `base`, or nothing if it is in no such list.
std::string_view classKeyOf(NearbyTokens &tokens, Span base) {
  for (const Token &token : llvm::reverse(tokens.before(base))) {
    if (token.text == "struct" || token.text == "class")
      return token.text;
    if (token.text == ";" || token.text == "{" || token.text == "}")
      break;
  }
  return "";
}

/// What to delete to be rid of one base: it, its access, and the colon or a comma.
Span removalOfBase(NearbyTokens &tokens, Span base) {
  while (isAccess(tokens.previous(base)) || tokens.previous(base) == "virtual")
    base = tokens.before(base).back().span.through(base);
  const std::string_view previous = tokens.previous(base);
  const std::string_view next = tokens.next(base);
  if ((previous != ":" && previous != ",") || (next != "," && next != "{"))
    return {};
  if (next == ",")
    return base.through(tokens.after(base)[1].span.atStart());
  return tokens.before(tokens.before(base).back().span).back().span.atEnd().through(base);
}

/// Whether the project, or an adaptor of an older Thrust that it uses, may read the typedef.
bool isRead(const ApiFixer &fixer, llvm::StringRef member) {
  const auto reads = [&](Path file) {
    const FileIndex &index = indexOf(fixer.project.files, file);
    return index.mentions(member) || index.mentions("not1") || index.mentions("not2") ||
           (member == "result_type" &&
            (index.mentions("transform_iterator") || index.mentions("make_transform_iterator")));
  };
  return std::ranges::any_of(fixer.project.sources.units, [&](const Unit &unit) {
    const std::vector<Path> files = filesOf(unit);
    return llvm::is_contained(files, fixer.use.reference.span.file) && std::ranges::any_of(files, reads);
  });
}

bool declares(std::span<const Token> body, std::string_view member) {
  for (size_t at = 1; at + 1 < body.size(); ++at)
    if (body[at].text == member && body[at - 1].text != "::" && (body[at + 1].text == ";" || body[at + 1].text == "="))
      return true;
  return false;
}

/// Declares `typedefs` as the first public members. `body` runs from brace to brace.
Edit insertTypedefs(const Files &files, std::span<const Token> body, bool isClass,
                    const std::vector<std::string> &typedefs) {
  const bool opensPublic = body[1].text == "public";
  const Token &anchor = body[opensPublic ? 2 : 0];
  const auto member =
      std::ranges::find_if(body.subspan(1), [](const Token &each) { return !isAccess(each.text) && each.text != ":"; });
  const std::string outer = body[1].startsLine ? "\n" + std::string(indentationAt(files, body.back().span)) : " ";
  const std::string inner = body[1].startsLine ? "\n" + std::string(indentationAt(files, member->span)) : " ";
  std::string text = inner + llvm::join(typedefs, inner);
  if (isClass && !opensPublic)
    text = outer + "public:" + text + (isAccess(body[1].text) ? "" : outer + "private:");
  const bool isLineDone = (&anchor + 1)->startsLine && !anchor.inDirective;
  const Span at = isLineDone ? lineAround(files, anchor.span).atEnd() : anchor.span.atEnd();
  return {at, withLineEndingsAt(files, at, text)};
}

} // namespace

void fixBaseClass(const ApiFixer &fixer) {
  const Reference &reference = fixer.use.reference;
  NearbyTokens &tokens = fixer.tokens;
  const auto list = tokens.templateArgumentsAfter(reference.span);
  const Span base = list ? reference.qualified.through(list->brackets) : reference.qualified;
  const std::string_view key = classKeyOf(tokens, base);
  const Span removal = key.empty() ? Span() : removalOfBase(tokens, base);
  const llvm::SmallVector<llvm::StringRef> members(llvm::split(fixer.use.successor.replacement, ", "));
  const std::span<const Token> rest = tokens.after(base);
  const size_t open = std::ranges::find(rest, "{", &Token::text) - rest.begin();
  const std::optional<size_t> close = open < rest.size() ? closingBracket(rest, open) : std::nullopt;
  if (!removal || !list || list->arguments.size() != members.size() || !close || rest[open].inDirective)
    return fixer.decline("it is not used as a plain base class here");
  const std::span<const Token> body = rest.subspan(open, *close - open + 1);
  if (llvm::is_contained(llvm::map_range(body, [](const Token &each) { return each.text; }),
                         fixer.text(reference.span)))
    return fixer.decline("the class also names its base inside its body");

  std::vector<std::string> typedefs;
  for (const auto &[member, type] : llvm::zip(members, list->arguments))
    if (isRead(fixer, member) && !declares(body, member))
      typedefs.push_back(fmt::format("typedef {} {};", type, member.str()));
  std::vector<Edit> edits = {{removal, ""}};
  if (!typedefs.empty())
    edits.push_back(insertTypedefs(fixer.project.files, body, key == "class", typedefs));
  fixer.propose(typedefs.empty() ? "drop the base class"
                                 : "drop the base class, and keep the typedefs that may be read",
                std::move(edits));
}

} // namespace culift
