#include "rules/architectures/edits.h"

#include "builds/edit/command_edits.h"
#include "builds/edit/statement_edits.h"
#include "knowledge/releases.h"
#include "text/lines.h"
#include "text/matches.h"

#include <map>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

std::string dotted(int number) { return fmt::format("{}.{}", number / 10, number % 10); }

/// The list item around a number: "52-real", "6.1+PTX", "2.1(2.0)", or Visual Studio's "compute_52,sm_52".
Span itemAround(const BuildText &text, Span site) {
  const auto isPart = [&](char letter) {
    return llvm::isAlnum(letter) || isAnyOf(letter, text.syntax().lexis.itemLetters);
  };
  size_t begin = site.offset;
  size_t end = site.end();
  if (text[begin - 1] == '(' && llvm::isDigit(text[begin - 2]))
    --begin;
  while (isPart(text[begin - 1]))
    --begin;
  // The dash of the shell's ${NAME:-default} is no part of the value.
  begin += text[begin] == '-' ? 1 : 0;
  while (isPart(text[end]))
    ++end;
  if (text[end] == '(' || (text[end] == ')' && text.of(text.between(begin, end)).find('(') != std::string_view::npos))
    end = text.all().find(')', end) + 1;
  return text.between(begin, std::max<size_t>(end, site.end()));
}

bool looksLikeArchitecture(std::string_view item) {
  return matches(R"(^(sm_|compute_)?[0-9]{1,2}\.?[0-9][af]?([-+,(]|$))", item) ||
         llvm::any_of(architectures(), [&](const Architecture &each) { return item.starts_with(each.family); });
}

/// Tells an item of a list from the value of a plain variable, which cannot just be left out.
bool hasNeighbour(const BuildText &text, Span item) {
  const std::string_view separators = text.hasListSyntax() ? "\"';," : "\"';";
  const Span statement = text.contextAt(item.offset).statement;
  const auto isItemAt = [&](size_t offset) {
    const Span place = text.between(offset, offset + 1);
    // An array in a script runs over several lines, each of which looks like a statement.
    return (statement.contains(place) || statement.length <= item.length + 2) && llvm::isAlnum(text[offset]) &&
           looksLikeArchitecture(text.of(itemAround(text, place)));
  };
  size_t next = text.skipSpace(item.end(), separators);
  while (text[next] == '#')
    next = text.skipSpace(lineAround(text.files(), text.between(next, next)).end(), separators);
  const size_t previous = text.skipSpaceBack(item.offset, separators) - 1;
  // The line above may end in a comment.
  const size_t startOfLineAbove = lineAround(text.files(), text.between(previous, previous)).offset;
  const bool isListedBelow = previous < lineAround(text.files(), item).offset;
  return isItemAt(next) || isItemAt(previous) ||
         (isListedBelow && isItemAt(text.skipSpace(startOfLineAbove, separators)));
}

bool holdsSitesOf(Span span, const CodeRequest &request) {
  return llvm::all_of(namesIn(request), [&](const ArchitectureName *name) { return span.contains(siteOf(*name)); });
}

std::optional<Edits> dropOptions(const Files &files, const Step &step, const CodeRequest &request) {
  std::vector<WrittenOption> written;
  for (const Option &option : request.options)
    if (std::optional<WrittenOption> each = findWritten(files, step, option))
      written.push_back(*each);
  const auto isWrittenInPlace = [&](const ArchitectureName *name) {
    return llvm::any_of(written, [&](const WrittenOption &each) { return each.span.contains(siteOf(*name)); });
  };
  if (written.size() != request.options.size() || !llvm::all_of(namesIn(request), isWrittenInPlace))
    return std::nullopt;
  if (written.size() == 1)
    return removeItem(written[0].text, written[0].span);
  const BuildText &text = written[0].text;
  const Span first = asListElement(text, written[0].span);
  const Span second = asListElement(text, written[1].span);
  const bool areAdjacent =
      written.size() == 2 && first.file == second.file && text.skipSpace(first.end(), ",;") == second.offset;
  return areAdjacent ? removeItem(text, first.through(second)) : std::nullopt;
}

std::optional<Edit> addPtxToItem(const BuildText &text, const ArchitectureName &name) {
  const Span item = itemAround(text, siteOf(name));
  const std::string_view spelling = text.of(item);
  if (spelling.ends_with("-real"))
    return Edit{text.between(item.end() - std::string_view("-real").size(), item.end()), ""};
  if (spelling == dotted(name.number) || (llvm::isUpper(spelling.front()) && looksLikeArchitecture(spelling)))
    return Edit{item.atEnd(), "+PTX"};
  return std::nullopt;
}

/// Whether the option's string goes on into .format(), % or +, from which nothing may part it.
bool isOperand(const WrittenOption &written) {
  const BuildText &text = written.text;
  return text.hasListSyntax() &&
         llvm::StringRef(".%+").contains(text[text.skipBlanks(text.withQuotes(written.span).end())]);
}

/// Repeats a -gencode as it was written, variables and all, with its virtual architecture as the code.
std::optional<Edit> repeatWithPtx(const WrittenOption &written) {
  const Span item = asListElement(written.text, written.span);
  std::vector<std::string> groups;
  if (!matches(R"(^(.*arch=(compute_[^,]+|\$\(.*\)),code=)((sm_|\$)[^],"'\]+|\[[^]]+]|\\?"[^"]+"|'[^']+')(["']?)$)",
               written.text.of(item), &groups))
    return std::nullopt;
  return repeatAfter(written.text, item, groups[1] + groups[2] + groups[5]);
}

} // namespace

std::optional<Edit> renumber(const Files &files, const Step &step, const ArchitectureName &name, int number) {
  const Span site = siteOf(name);
  const std::optional<BuildText> text = BuildText::at(files, step, site);
  if (!text)
    return std::nullopt;
  const std::string_view written = text->of(site);
  const Architecture *old = findArchitecture(name.number);
  if (!findArchitecture(number, name.suffix))
    return std::nullopt;
  if (written == name.digits.str())
    return Edit{site, std::to_string(number)};
  if (written == dotted(name.number) || (old && written.starts_with(old->family)))
    return Edit{site, dotted(number) + (written == dotted(name.number) ? "" : "+PTX")};
  return std::nullopt;
}

std::optional<Edits> renumberParts(const Files &files, const BuildFacts &build, const Step &step,
                                   const ArchitectureName &name, int number) {
  const size_t last = name.digits.size() - 1;
  const std::optional<Edit> major = replaceValue(files, step, name.digits.substr(0, last), std::to_string(number / 10));
  const std::optional<Edit> minor = replaceValue(files, step, name.digits.substr(last), std::to_string(number % 10));
  if (!major || !minor || major->span == minor->span || !findArchitecture(number, name.suffix))
    return std::nullopt;
  const auto sharesOnePart = [&](const ArchitectureName *other) {
    const std::vector<TracedText::Piece> &pieces = other->digits.pieces();
    return (pieces.front().origin == major->span) != (pieces.back().origin == minor->span);
  };
  for (const Step &each : build.steps)
    for (const CodeRequest &request : each.codeRequests)
      if (llvm::any_of(namesIn(request), sharesOnePart))
        return std::nullopt;
  Edits edits = {*major, *minor};
  std::erase_if(edits, [&](const Edit &edit) { return files.text(edit.span) == edit.text; });
  return edits;
}

std::optional<Edits> dropRequest(const Files &files, const Step &step, const CodeRequest &request) {
  if (std::optional<Edits> edits = dropOptions(files, step, request))
    return edits;
  const Span site = siteOf(*namesIn(request).front());
  const std::optional<BuildText> text = BuildText::at(files, step, site);
  if (!text)
    return std::nullopt;
  const Span item = itemAround(*text, site);
  if (!holdsSitesOf(item, request) || !looksLikeArchitecture(text->of(item)))
    return std::nullopt;
  if (hasNeighbour(*text, item) || isIdleWithout(*text, asListElement(*text, item)))
    return removeItem(*text, item);
  return text->syntax().removeCallWith(*text, item);
}

std::optional<Edits> handOverPtx(const Files &files, const Step &step, const CodeRequest &request, int number) {
  const Span site = siteOf(*namesIn(request).front());
  const std::optional<BuildText> text = BuildText::at(files, step, site);
  if (!text)
    return std::nullopt;
  const bool saysPtx = text->of(itemAround(*text, site)).ends_with("+PTX");
  for (const CodeRequest &other : step.codeRequests) {
    if (!other.arch || other.arch->number != number ||
        !text->contextAt(site.offset).statement.contains(siteOf(*other.arch)) ||
        (!saysPtx && !text->of(itemAround(*text, siteOf(*other.arch))).ends_with("-real")))
      continue;
    const std::optional<Edit> added = addPtxToItem(*text, *other.arch);
    if (std::optional<Edits> edits = added ? dropRequest(files, step, request) : std::nullopt) {
      edits->push_back(*added);
      return edits;
    }
  }
  return std::nullopt;
}

std::optional<Edit> spellOutGroup(const Files &files, const Step &step, const ArchitectureName &name,
                                  std::span<const GpuCode> wanted) {
  const Span site = siteOf(name);
  if (!BuildText::at(files, step, site) || (files.text(site) != "Common" && files.text(site) != "All"))
    return std::nullopt;
  std::map<int, bool> hasPtx;
  for (const GpuCode &code : wanted)
    if (siteOf(*code.name) == site)
      hasPtx[code.number] |= code.isPtx;
  std::vector<std::string> items;
  items.reserve(hasPtx.size());
  for (const auto &[number, isPtx] : hasPtx)
    items.push_back(dotted(number) + (isPtx ? "+PTX" : ""));
  return items.empty() ? std::nullopt : std::optional(Edit{site, llvm::join(items, " ")});
}

std::optional<Edits> dropCode(const Files &files, const Step &step, const ArchitectureName &name) {
  const std::optional<BuildText> text = BuildText::at(files, step, name.text.verbatimOrigin());
  const Span item = name.text.verbatimOrigin();
  if (!text || ((*text)[item.offset - 1] != ',' && (*text)[item.end()] != ','))
    return std::nullopt;
  return removeItem(*text, item, Commas::Separate);
}

std::optional<Edit> addPtx(const Files &files, const Step &step, const CodeRequest &request) {
  const ArchitectureName &arch = *request.arch;
  const Option &option = request.options.back();
  const std::optional<WrittenOption> written = findWritten(files, step, option);
  if (!written) {
    const std::optional<BuildText> text = BuildText::at(files, step, siteOf(arch));
    return text ? addPtxToItem(*text, arch) : std::nullopt;
  }
  if (isOperand(*written))
    return std::nullopt;
  if (option.name == "generate-code") {
    const bool canRepeat =
        option.wordCount == 1 || written->text.syntax().keepsRepeatedWords(written->text, written->span);
    std::optional<Edit> edit = canRepeat ? repeatWithPtx(*written) : std::nullopt;
    return edit ? edit
                : addAfterOption(files, step, option, {fmt::format("-gencode=arch={0},code={0}", arch.text.str())});
  }
  const Span last = request.code.back().text.verbatimOrigin();
  if (last)
    return Edit{last.atEnd(), "," + arch.text.str()};
  return addAfterOption(files, step, option, {"-code=" + arch.text.str()});
}

} // namespace culift
