#include "builds/edit/command_edits.h"
#include "text/matches.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

Span writtenWord(const BuildText &text, const TracedText &word) {
  const Span exact = word.verbatimOrigin();
  // A variable at its end may be empty in this configuration only.
  return exact && text[exact.end()] != '$' ? exact : text.wordAt(anchorOf(word).offset);
}

bool hasBalancedQuotes(std::string_view text) {
  return llvm::count(text, '"') % 2 == 0 && llvm::count(text, '\'') % 2 == 0;
}

/// The first word of an option through its separate value.
std::optional<Span> throughValue(const BuildText &text, Span name, const TracedText &value) {
  name = text.withQuotes(name);
  const size_t next = text.skipSpace(name.end(), text.syntax().lexis.wordSeparator);
  const Span second = text.wordAt(next);
  const bool isValue = second.contains(anchorOf(value)) || matches(R"(^f?["']?[$@{])", text.of(second));
  if (!isValue || !text.contextAt(name.offset).statement.contains(second))
    return std::nullopt;
  // In a list the word ends with its string, and not at the next blank.
  const Span inner = text.hasListSyntax() && second.contains(anchorOf(value)) ? writtenWord(text, value) : second;
  const Span both = name.through(inner != second && inner.offset != next ? text.withQuotes(inner) : inner);
  return hasBalancedQuotes(text.of(both)) ? std::optional(both) : std::nullopt;
}

/// Whether the option's name is a pattern, applied to each item of a list.
bool isMadeFromList(const Files &files, const Step &step, const Option &option) {
  const Span anchor = anchorOf(step.command.words[option.firstWord]);
  if (!anchor || matches("^-[A-Za-z]+[,%]", files.text(anchor.file).substr(anchor.offset, 16)))
    return true;
  return llvm::any_of(step.options, [&](const Option &other) {
    return other.value.str() != option.value.str() && anchorOf(step.command.words[other.firstWord]) == anchor;
  });
}

} // namespace

std::optional<WrittenOption> findWritten(const Files &files, const Step &step, const Option &option) {
  const TracedText &first = step.command.words[option.firstWord];
  const std::optional<BuildText> text = BuildText::at(files, step, anchorOf(first));
  if (!text)
    return std::nullopt;
  std::optional<Span> span = writtenWord(*text, first);
  if (option.wordCount > 1)
    span = throughValue(*text, *span, step.command.words[option.firstWord + 1]);
  return span ? std::optional(WrittenOption{*text, *span}) : std::nullopt;
}

std::optional<WrittenOption> findWrittenPath(const Files &files, const Step &step, const TracedText &path) {
  const Span last = path.substr(path.size() - 1).verbatimOrigin();
  const std::optional<BuildText> text = BuildText::at(files, step, last);
  if (!text)
    return std::nullopt;
  const Span statement = text->contextAt(last.offset).statement;
  for (const Span word : text->wordsIn(text->syntax().argumentsOf(*text, statement))) {
    // Neither NAME=path nor a string of several words, nor the argument of a function.
    const bool isPath = matches(R"(^"?(\$[({][^=, ]*[)}]|[^=,() ])*"?$)", text->of(word));
    if (word.contains(last) && isPath)
      return WrittenOption{*text, word};
  }
  return std::nullopt;
}

std::optional<Edits> removeOption(const Files &files, const Step &step, const Option &option) {
  const std::optional<WrittenOption> written = findWritten(files, step, option);
  return written ? removeItem(written->text, written->span) : std::nullopt;
}

std::optional<Edits> removeValue(const Files &files, const Step &step, const Option &option, const TracedText &value) {
  const bool isOneOfSeveral = llvm::StringRef(option.value.str()).trim("\"' ") != value.str();
  if (!isOneOfSeveral && !isMadeFromList(files, step, option))
    return removeOption(files, step, option);
  const Span item = value.verbatimOrigin();
  const std::optional<BuildText> text = BuildText::at(files, step, item);
  if (!text || !llvm::StringRef(" \t\n=,;([\"'").contains((*text)[item.offset - size_t{1}]))
    return std::nullopt;
  return removeItem(*text, item, isOneOfSeveral ? Commas::Separate : Commas::AreText);
}

std::optional<Edits> removeDefine(const Files &files, const Step &step, std::string_view name) {
  Edits edits;
  for (const TracedText &define : step.defines) {
    if (define.str().substr(0, define.str().find('=')) != name)
      continue;
    const auto option = llvm::find_if(step.options, [&](const Option &each) {
      return each.name == "define-macro" && each.value.str().find(define.str()) != std::string::npos;
    });
    const std::optional<Edits> more =
        option == step.options.end() ? std::nullopt : removeValue(files, step, *option, define);
    if (!more)
      return std::nullopt;
    addEdits(edits, *more);
  }
  return edits;
}

std::optional<Edit> replaceValue(const Files &files, const Step &step, const TracedText &value, std::string_view text) {
  if (!BuildText::at(files, step, value.verbatimOrigin()))
    return std::nullopt;
  return Edit{value.verbatimOrigin(), std::string(text)};
}

std::optional<Edit> addAfterOption(const Files &files, const Step &step, const Option &option,
                                   const std::vector<std::string> &words) {
  const std::optional<WrittenOption> written = findWritten(files, step, option);
  if (!written || matches("^-[A-Za-z]+[,%]", written->text.of(written->span)))
    return std::nullopt;
  return insertAfter(written->text, written->span, words);
}

const Option *optionAt(const Step &step, size_t word) {
  const auto found = llvm::find_if(step.options, [&](const Option &each) {
    return each.firstWord <= word && word < each.firstWord + each.wordCount;
  });
  return found == step.options.end() ? nullptr : &*found;
}

Span placeOf(const Step &step, const TracedText &value) {
  if (value.origin())
    return value.origin();
  return step.command.origin ? step.command.origin : Span::whole(step.command.buildFile);
}

void addEdits(Edits &edits, const Edits &more) {
  for (const Edit &edit : more)
    if (!llvm::is_contained(edits, edit))
      edits.push_back(edit);
}

} // namespace culift
