#include "builds/cmake/text_syntax.h"

#include "builds/cmake/language/syntax.h"
#include "builds/edit/list_edits.h"
#include "builds/edit/statement_edits.h"
#include "knowledge/libraries.h"
#include "text/lines.h"

#include "builds/edit/toolkit_test.h"
#include "model/build_facts.h"
#include "text/matches.h"
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {
namespace {

ListFile parsed(const Files &files, Path file) { return parseListFile(files.text(file), file); }

/// `item` with the SHELL: prefix and the generator expressions that hold nothing else.
Span withCMakeWrappers(const BuildText &text, Span item) {
  if (text.before(item.offset).ends_with("SHELL:") && isAnyOf(text[item.end()], "\">"))
    item = text.between(item.offset - std::string_view("SHELL:").size(), item.end());
  item = text[item.offset - size_t{2}] == ':' ? text.withQuotes(item) : item;
  if (!text.before(item.offset).ends_with(">:") || text[item.end()] != '>')
    return item;
  int depth = 1;
  size_t begin = item.offset;
  while (begin > 0 && depth > 0) {
    --begin;
    depth += text[begin] == '>' ? 1 : text[begin] == '<' ? -1 : 0;
  }
  return text[begin - 1] == '$' ? withCMakeWrappers(text, text.between(begin - 1, item.end() + 1)) : item;
}

/// `item` with the separators beside it, if a pair of quotes holds nothing else.
Span withPadding(const BuildText &text, Span item) {
  const size_t begin = text.before(item.offset).find_last_not_of("; ") + 1;
  const Span padded = text.between(begin, std::min(text.all().find_first_not_of("; ", item.end()), text.all().size()));
  return text.withQuotes(padded) == padded ? item : padded;
}

/// A library with the keyword that says in which builds it is linked.
Span withLinkKeyword(const BuildText &text, Span item) {
  const size_t end = text.skipSpaceBack(item.offset);
  for (const std::string_view keyword : {"debug", "optimized", "general"})
    if (text.before(end).ends_with(keyword) && llvm::isSpace(text[end - keyword.size() - 1]) &&
        commandAt(text, item).ends_with("link_libraries") &&
        text.skipSpaceBack(end - keyword.size()) >
            text.all().find('(', text.contextAt(item.offset).statement.offset) + 1)
      return text.between(end - keyword.size(), item.end());
  return item;
}

bool isIdleCMakeCall(std::string_view call) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(call, words, " \t\r\n;()\"");
  if (words.empty())
    return false;
  const std::string command = words[0].lower();
  if (command == "list" || command == "string")
    return (words.size() == 3 && words[1].ends_with("PEND")) || (words.size() == 4 && words[1] == "INSERT");
  if (command == "set")
    return words.size() == 3 && words[2] == "${" + words[1].str() + "}";
  if (command.starts_with("target_"))
    return words.size() >= 2 && llvm::all_of(llvm::drop_begin(words, 2), [](llvm::StringRef word) {
             return word == "PRIVATE" || word == "PUBLIC" || word == "INTERFACE";
           });
  return words.size() == 1 && (command.starts_with("add_") || command == "link_libraries");
}

/// A whole argument of target_link_libraries: CUDA::name, or FindCUDA's variable for the library.
std::optional<Span> cmakeItemOf(const BuildText &text, Span origin) {
  for (const std::string_view prefix : {"CUDA::", "${CUDA_"})
    if (text.all().substr(0, origin.offset).ends_with(prefix))
      return text.wordAt(origin.offset - prefix.size());
  return matches(R"(^(CUDA::|\$[{]CUDA_))", text.of(origin)) ? std::optional(origin) : std::nullopt;
}

std::optional<Fix> replaceCMakeItem(const BuildText &text, Span item, const RemovedLibrary &library) {
  const bool isTarget = text.of(item).starts_with("CUDA::");
  std::vector<std::string> names;
  if (isTarget && !library.cmakeSuccessor.empty())
    names = {fmt::format("CUDA::{}", library.cmakeSuccessor)};
  else
    for (const std::string_view each : library.successors)
      names.push_back(each == "dl" ? "${CMAKE_DL_LIBS}" : fmt::format("${{CUDA_{}_LIBRARY}}", each));
  if (!names.empty())
    return Fix{fmt::format("link {} instead", llvm::join(names, " ")), {{item, llvm::join(names, " ")}}};
  return Fix{fmt::format("drop {}", text.of(item)), *removeItem(text, item)};
}

/// The variable that holds the toolkit's version once this command has run. Empty if there is none.
std::string_view versionSetBy(const Invocation &command) {
  const auto has = [&](std::string_view word) {
    return llvm::any_of(command.arguments, [&](const Argument &each) { return each.text.str() == word; });
  };
  if ((command.name == "project" || command.name == "enable_language") && has("CUDA"))
    return "CMAKE_CUDA_COMPILER_VERSION";
  if (command.name != "find_package")
    return "";
  return has("CUDA") ? "CUDA_VERSION" : has("CUDAToolkit") ? "CUDAToolkit_VERSION" : "";
}

/// The same at a place, which may lie in a file that the top one brings in.
std::string_view versionKnownAt(const Files &files, Span place, Path topFile) {
  for (const Invocation &command : invocationsIn(files, place.file))
    if (!versionSetBy(command).empty())
      return command.span.offset < place.offset ? versionSetBy(command) : "";
  const std::string_view name = place.file.name() == "CMakeLists.txt" ? place.file.parent().name() : place.file.stem();
  for (const Invocation &command :
       place.file == topFile ? std::span<const Invocation>() : invocationsIn(files, topFile)) {
    if (!versionSetBy(command).empty())
      return versionSetBy(command);
    if ((command.name == "include" || command.name == "add_subdirectory") &&
        llvm::StringRef(files.text(command.span)).contains(name))
      break;
  }
  return "";
}

bool isInBlock(std::span<const Invocation> all, Span place) {
  return llvm::any_of(all, [&](const Invocation &each) {
    return each.blockEnd && each.span < place && place < all[each.blockEnd].span;
  });
}

class Syntax : public BuildSyntax {
public:
  Syntax() : BuildSyntax({.quotes = "\"", .wordSeparator = ";", .nestsAngles = true}) {}

  BuildText::Context contextAt(const BuildText &text, size_t offset) const override {
    const Span place = text.between(offset, offset);
    const Invocation *invocation = invocationAt(text, place);
    if (!invocation)
      return {place};
    const bool isQuoted = llvm::any_of(invocation->arguments, [&](const Argument &each) {
      return each.kind == Argument::Kind::Quoted && each.span.offset < offset && offset < each.span.end();
    });
    return {invocation->span, isQuoted ? '"' : '\0'};
  }

  Span argumentsOf(const BuildText &text, Span statement) const override {
    return text.between(text.all().find('(', statement.offset) + 1, statement.end());
  }

  Span asListElement(const BuildText &text, Span item) const override {
    const Span quoted = text.withQuotes(item);
    const bool isLastOfCacheEntry = matches("[ \t\n]CACHE[ \t\r\n]", text.of(text.contextAt(item.offset).statement)) &&
                                    text[text.skipSpace(quoted.end())] != '"';
    return commandAt(text, item).ends_with("_properties") || isLastOfCacheEntry ? item : quoted;
  }

  std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas) const override {
    item = withLinkKeyword(text, asListElement(text, withPadding(text, withCMakeWrappers(text, item))));
    // A search without its name would take the next argument for it.
    if (matches("find_library|helper_libs", commandAt(text, item)))
      return std::nullopt;
    // Properties and their values come in pairs.
    if (!text.contextAt(item.offset).quote && commandAt(text, item).ends_with("_properties"))
      return Edits{{item, R"("")"}};
    return cutItem(text, item, commas);
  }

  std::optional<Edits> removeCallWith(const BuildText &text, Span item) const override {
    const Span statement = text.contextAt(item.offset).statement;
    const bool isOnlyArgument = matches(R"(^[A-Za-z0-9_]+ *\( *"?[^ ;"]+"? *\)$)", text.of(statement));
    return isOnlyArgument ? std::optional(Edits{removeStatement(text, statement)}) : std::nullopt;
  }

  std::optional<Edits> chooseByToolkit(const BuildText &text, Span lines, const ToolkitTest &test,
                                       std::string_view older, std::string_view newer) const override {
    const Span first = text.between(text.skipBlanks(lines.offset), text.skipBlanks(lines.offset));
    const Invocation *command = invocationAt(text, first);
    if (!command || command->blockEnd || command->name == "project" || !text.startsLine(command->span.offset))
      return std::nullopt;
    const auto under = [&](std::string_view version) {
      return Conditional{fmt::format("if({} VERSION_LESS {})", version, test.removed.str()), "else()", "endif()", "  "};
    };
    if (const std::string_view version = versionKnownAt(text.files(), first, test.step.command.buildFile);
        !version.empty())
      return Edits{asBranches(text, lines, under(version), older, newer)};
    // Above project() no version is known, so the old value is put back below it.
    const std::span<const Invocation> all = invocationsIn(text.files(), lines.file);
    const auto enabling = llvm::find_if(all, [](const Invocation &each) { return !versionSetBy(each).empty(); });
    if (enabling == all.end() || command->name != "set" || enabling->span.offset < first.offset ||
        matches("CACHE|\\$", text.of(lines)))
      return std::nullopt;
    const Span below = wholeLines(text.files(), enabling->span).atEnd();
    if (!isInBlock(all, first))
      return Edits{{lines, std::string(newer)}, asBranches(text, below, under(versionSetBy(*enabling)), older, "")};
    // A fallback must not replace what the user has asked for.
    const std::string mark = fmt::format("{}set(USES_DEFAULT_ARCHITECTURES ON)\n", indentationAt(text.files(), first));
    return Edits{{lines, std::string(newer) + withLineEndingsAt(text.files(), lines, mark)},
                 asBranches(text, below,
                            under(fmt::format("USES_DEFAULT_ARCHITECTURES AND {}", versionSetBy(*enabling))),
                            llvm::StringRef(older).ltrim(), "")};
  }

  /// CMake drops a repeated word from a target's options, but not from its plain flags.
  bool keepsRepeatedWords(const BuildText &text, Span place) const override {
    return matches("CUDA_NVCC_FLAGS|CMAKE_CUDA_FLAGS|SHELL:", text.of(text.contextAt(place.offset).statement));
  }

  bool takesAlternatives(const BuildText &text, Span place) const override {
    return commandAt(text, place) == "find_library";
  }

  std::optional<Fix> replaceLibrary(const BuildText &text, Span origin, const RemovedLibrary &library) const override {
    const std::optional<Span> item = cmakeItemOf(text, origin);
    return item ? replaceCMakeItem(text, *item, library) : std::nullopt;
  }

  std::optional<Edit> leaveToolkitToPath(const BuildText &text, Span root) const override {
    const Span statement = text.contextAt(root.offset).statement;
    if (matches(R"(^[a-zA-Z]+ *\( *(CUDA_TOOLKIT_ROOT_DIR|CUDAToolkit_ROOT|CMAKE_CUDA_COMPILER) )", text.of(statement)))
      return removeStatement(text, statement);
    return BuildSyntax::leaveToolkitToPath(text, root);
  }

  bool isIdle(std::string statement) const override { return isIdleCMakeCall(statement); }
  bool opensCondition(std::string_view code) const override { return matches(R"(^if *\(.*\)$)", code); }
};

} // namespace

std::span<const Invocation> invocationsIn(const Files &files, Path file) {
  return files.derived(file, parsed).invocations;
}

const Invocation *invocationAt(const BuildText &text, Span place) {
  const std::span<const Invocation> all = invocationsIn(text.files(), place.file);
  const auto found =
      std::ranges::upper_bound(all, place.offset, {}, [](const Invocation &each) { return each.span.end(); });
  return found != all.end() && found->span.offset <= place.offset ? &*found : nullptr;
}

std::string_view commandAt(const BuildText &text, Span place) {
  const Invocation *invocation = invocationAt(text, place);
  return invocation ? std::string_view(invocation->name) : "";
}

const BuildSyntax &syntaxOf(Path file) {
  static const Syntax listFiles;
  return file.extension() == ".json" ? jsonSyntax() : listFiles;
}

} // namespace culift::cmake
