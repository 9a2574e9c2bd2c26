#include "builds/make/read_make.h"

#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "builds/edit/statement_edits.h"
#include "text/shell_quoting.h"

#include "builds/edit/toolkit_test.h"
#include "text/matches.h"
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

/// A Make variable named after its one value, such as GENCODE_SM50, goes with that value, and so do its uses.
std::optional<Edits> removeNamedValue(const BuildText &text, Span item) {
  const Span statement = text.contextAt(item.offset).statement;
  std::vector<std::string> groups;
  if (item.end() != statement.end() || !matches("^([A-Za-z_]+[0-9]{2,3})[ \t]*:?=[ \t]*$",
                                                text.of(text.between(statement.offset, item.offset)), &groups))
    return std::nullopt;
  const std::string &name = groups[1];
  Edits edits = {removeStatement(text, statement)};
  for (size_t at = text.all().find(name); at != std::string_view::npos; at = text.all().find(name, at + 1)) {
    const size_t end = at + name.size();
    if (at == statement.offset || llvm::isAlnum(text[end]) || text[end] == '_')
      continue;
    const bool isWholeWord = text[at - 2] == '$' && isAnyOf(text[at - 3], " \t=") && isAnyOf(text[end], ")}") &&
                             (llvm::isSpace(text[end + 1]) || text.endsLine(end + 1));
    const std::optional<Edits> use = isWholeWord ? removeItem(text, text.between(at - 2, end + 1)) : std::nullopt;
    if (!use)
      return std::nullopt;
    llvm::append_range(edits, *use);
  }
  return edits;
}

/// Values and recipes are words for a shell, so only variables and conditionals are make's own.
class Syntax : public BuildSyntax {
public:
  Syntax() : BuildSyntax({.isCommandLine = true}) {}

  Span asListElement(const BuildText &text, Span item) const override { return text.withQuotes(item); }

  std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas) const override {
    item = asListElement(text, item);
    const std::optional<Edits> named = isIdleWithout(text, item) ? std::nullopt : removeNamedValue(text, item);
    return named ? named : cutItem(text, item, commas);
  }

  std::optional<Edits> removeCallWith(const BuildText &text, Span item) const override {
    const size_t bracket = text.contextAt(item.offset).bracket;
    if (bracket == std::string_view::npos || text[item.end()] != ')')
      return std::nullopt;
    Span call = text.between(bracket - 1, item.end() + 1);
    if (!matches(R"(^\$\(call [^,]+, *[^, ]+\)$)", text.of(call)))
      return std::nullopt;
    constexpr std::string_view kEval = "$(eval ";
    if (text.before(call.offset).ends_with(kEval) && text[call.end()] == ')')
      call = text.between(call.offset - kEval.size(), call.end() + 1);
    return removeItem(text, call, Commas::AreText);
  }

  std::optional<Edit> leaveToolkitToPath(const BuildText &text, Span root) const override {
    return BuildSyntax::leaveToolkitToPath(text, root).value_or(Edit{root, "$(abspath $(dir $(shell which nvcc))..)"});
  }

  std::optional<Edits> chooseByToolkit(const BuildText &text, Span lines, const ToolkitTest &test,
                                       std::string_view older, std::string_view newer) const override {
    const llvm::StringRef above = text.before(lines.offset);
    // Inside a define, a conditional is only text.
    const bool isInDefine = above.rfind("define ") + 1 > above.rfind("endef") + 1 &&
                            matches("(^|\n)(override +)?define [^\n]*\n", above.substr(above.rfind("endef") + 1));
    const std::optional<std::string> nvcc = spellNvccAt(text, test.step, lines, "$({})");
    if (isInDefine || !nvcc || !matches("^(\t|[^:=\n]*(:[^=\n]+)?[:+?]?=)", text.of(lines)) ||
        opensCondition(llvm::StringRef(text.of(lines)).ltrim()))
      return std::nullopt;
    const std::string opening =
        fmt::format("ifneq ($(findstring sm_{},$(shell {} --list-gpu-code)),)", test.architecture, *nvcc);
    return Edits{asBranches(text, lines, {opening, "else", "endif", ""}, older, newer)};
  }

  bool isTargetSpecific(const BuildText &text, Span place) const override {
    return matches("^[^=]*:[^=:][^=]*=", text.of(text.contextAt(place.offset).statement));
  }
  bool spellsOut(const Command &command) const override {
    return command.makeRule && command.makeRule->recipe.contains(command.origin);
  }
  bool opensCondition(std::string_view code) const override { return matches("^ifn?(eq|def)[ \t(]", code); }
};

class Editor : public BuildEditor {
public:
  std::optional<Edit> addSubfolder(const Files &files, const Step &step, const SearchFolder &folder,
                                   std::string_view name) const override {
    if (std::optional<Edit> edit = BuildEditor::addSubfolder(files, step, folder, name))
      return edit;
    // An item of a list that the options are made from.
    const std::optional<WrittenOption> word = findWrittenPath(files, step, folder.text);
    return word ? std::optional(repeatWithSubfolder(word->text, word->span, name)) : std::nullopt;
  }

  std::optional<std::string> optionFrom(const Files &files, const Step &step, int major,
                                        const std::string &option) const override {
    const std::optional<std::string> command = commandThatPrints(files, step, major, option, "$({})");
    return command ? std::optional(fmt::format("$(shell {})", *command)) : std::nullopt;
  }

  std::string spellSettings(const Condition &condition) const override {
    std::string words;
    for (const Setting &setting : condition.settings)
      if (setting.kind == Setting::Kind::Goal)
        words += " " + shellQuotedPath(setting.name);
      else if (setting.kind == Setting::Kind::Variable)
        words += " " + shellQuoted(setting.name + "=" + setting.value.value_or("..."));
    return words;
  }

  /// Not in parallel: old Makefiles often miss the prerequisites that this needs. MAKEFLAGS can ask for it.
  std::string buildCommand(const Condition &condition, unsigned) const override {
    return "make" + spellSettings(condition);
  }
};

} // namespace

const BuildSyntax &makeSyntax(Path) {
  static const Syntax syntax;
  return syntax;
}

const BuildEditor &makeEditor() {
  static const Editor editor;
  return editor;
}

} // namespace culift
