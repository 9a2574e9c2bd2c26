#include "builds/shell/read_scripts.h"

#include "builds/edit/build_syntax.h"

#include "builds/edit/toolkit_test.h"
#include "text/matches.h"
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

class Syntax : public BuildSyntax {
public:
  Syntax() : BuildSyntax({.isCommandLine = true, .emptyStatement = ":"}) {}

  bool startsComment(const BuildText &text, size_t offset) const override {
    return text[offset] == '#' && (offset == 0 || llvm::isSpace(text[offset - 1]));
  }

  Span asListElement(const BuildText &text, Span item) const override {
    const Span quoted = text.withQuotes(item);
    return text[quoted.offset - size_t{1}] == '=' ? item : quoted;
  }

  std::optional<Edit> leaveToolkitToPath(const BuildText &text, Span root) const override {
    const std::optional<Edit> edit = BuildSyntax::leaveToolkitToPath(text, root);
    return edit || text.contextAt(root.offset).quote == '\'' ? edit
                                                             : Edit{root, R"sh($(dirname "$(command -v nvcc)")/..)sh"};
  }

  std::optional<Edits> chooseByToolkit(const BuildText &text, Span lines, const ToolkitTest &test,
                                       std::string_view older, std::string_view newer) const override {
    const llvm::StringRef code = llvm::StringRef(text.of(lines)).trim();
    const std::optional<std::string> nvcc = spellNvccAt(text, test.step, lines, "${}");
    const bool isWholeCommand = matches("^((export|local) +)?[A-Za-z_][A-Za-z0-9_]*\\+?=|^[^ ]*(nvcc|NVCC)", code) &&
                                code.count('(') == code.count(')') && code.count('"') % 2 == 0 &&
                                !matches("(^|[ ;])(then|do|done|fi)($|[ ;])|;;|[|&]$|<<", code);
    // Dockerfiles and configure.ac borrow this syntax, but their lines are no commands.
    if (!nvcc || !isWholeCommand || !matches("\\.(ba)?sh$|^[^.]*$", lines.file.name()) ||
        llvm::StringRef(lines.file.name()).contains_insensitive("docker"))
      return std::nullopt;
    const std::string opening = fmt::format("if {} --list-gpu-code | grep -q sm_{}; then", *nvcc, test.architecture);
    return Edits{asBranches(text, lines, {opening, "else", "fi", "  "}, older, newer)};
  }

  bool isInCommand(const BuildText &, Span) const override { return true; }
  bool spellsOut(const Command &) const override { return true; }
  bool opensCondition(std::string_view code) const override { return matches(R"(^if (\[|test ).*; *then$)", code); }
  bool needsBody(std::string_view code) const override { return matches("(^|[ ;)])(then|do|else|[{])$", code); }
};

} // namespace

const BuildSyntax &shellSyntax(Path) {
  static const Syntax syntax;
  return syntax;
}

} // namespace culift
