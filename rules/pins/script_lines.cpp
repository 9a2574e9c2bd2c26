#include "rules/pins/script_lines.h"

#include "builds/words.h"
#include "text/file_index.h"

namespace culift {
namespace {

using Kind = python::Token::Kind;

std::deque<ScriptLine> splitIntoLines(const Files &files, Path file) {
  std::deque<ScriptLine> lines(1);
  for (python::Token &token : python::tokenize(writtenLines(files.text(file), file), python::Dialect::Python)) {
    ScriptLine &line = lines.back();
    if (token.kind == Kind::Newline && !line.tokens.empty())
      lines.push_back({{}, line.parent});
    else if (token.kind == Kind::Indent && lines.size() > 1)
      line.parent = &lines[lines.size() - 2];
    else if (token.kind == Kind::Dedent && line.parent)
      line.parent = line.parent->parent;
    else if (token.kind < Kind::Newline)
      line.tokens.push_back(std::move(token));
  }
  std::unordered_map<const ScriptLine *, const ScriptLine *> lastIn;
  for (ScriptLine &line : lines)
    line.previous = std::exchange(lastIn[line.parent], &line);
  return lines;
}

} // namespace

std::string_view ScriptLine::operator[](size_t index) const {
  const bool isWord =
      index < tokens.size() && (tokens[index].kind == Kind::Name || tokens[index].kind == Kind::Operator);
  return isWord ? std::string_view(tokens[index].text.str()) : "";
}

const ScriptLine *ScriptLine::under(std::initializer_list<std::string_view> words) const {
  const ScriptLine *line = this;
  while (line && !isOneOf((*line)[0], words))
    line = line->parent;
  return line;
}

const std::deque<ScriptLine> &linesOf(const Files &files, Path file) { return files.derived(file, splitIntoLines); }

bool isCythonFile(Path file) { return isOneOf(file.extension(), {".pyx", ".pxd", ".pxi"}); }

bool isPythonOrCython(Path file) { return file.extension() == ".py" || isCythonFile(file); }

std::vector<WrittenString> stringsOf(const Files &files, Path file) {
  std::vector<WrittenString> strings;
  if (!isPythonOrCython(file)) {
    for (const Token &token : tokensOf(files, file))
      if (token.kind == Token::Kind::String)
        strings.push_back({llvm::StringRef(token.text)
                               .split('"')
                               .second.drop_back(token.text.ends_with('"') && token.text.size() > 1 ? 1 : 0)
                               .str(),
                           token.span, indexOf(files, file).isConditional(token.span.offset)});
    return strings;
  }
  for (const ScriptLine &line : linesOf(files, file))
    for (const python::Token &token : line.tokens)
      if (token.kind == Kind::String || token.kind == Kind::FormatString) {
        const ScriptLine *test = line.under({"if", "elif", "else", "try", "except", "with", "IF", "ELIF", "ELSE"});
        strings.push_back({token.text.str(), token.span, test && (*test)[1] != "__name__", &line});
      }
  return strings;
}

} // namespace culift
