#include "builds/shell/interpreter.h"
#include "builds/shell/tools.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::shell {

namespace {

/// The variable that a word such as "$GPU", x${GPU} or ${GPU:-0} stands for.
std::string testedVariable(const std::string &word) {
  if (word.find('$') == std::string::npos || word.find('$') != word.rfind('$'))
    return "";
  return llvm::StringRef(word)
      .split('$')
      .second.ltrim('{')
      .take_while([](char c) { return llvm::isAlnum(c) || c == '_'; })
      .str();
}

void addLiterals(const Words &words, Words &literals) {
  for (const TracedText &word : words) {
    const TracedText text = trim(word, "\"'*");
    if (text.empty() || text.str().find_first_of("$`[]=!*?") != std::string::npos)
      continue;
    literals.push_back(text);
    if (text.str().starts_with('x'))
      literals.push_back(text.substr(1));
  }
}

} // namespace

/// A variable that follows from a program's output or from a test is no switch. The arms of a `case` on an argument
/// are how a script offers its switches, so they do not count as a test.
void Interpreter::noteComputedVariables(const Node &node, bool isConditional) {
  if (node.kind == Node::Kind::For)
    computed_.insert(node.words[0].str());
  for (const TracedText &word : node.words) {
    const size_t prefix = node.kind == Node::Kind::Simple ? assignmentPrefix(word.str()) : 0;
    const llvm::StringRef text = word.str();
    const bool isLiteral = text.find_first_of("$`") == llvm::StringRef::npos;
    const std::string name = text.take_front(prefix).rtrim("+=").str(), source = testedVariable(word.str());
    if (prefix > 0 && (isConditional || !(isLiteral || source == name || source == "1")))
      computed_.insert(name);
  }
  const bool readsArgument =
      node.kind == Node::Kind::Case &&
      llvm::is_contained<std::string>({"1", "arg", "opt", "option", "key"}, testedVariable(node.words[0].str()));
  isConditional |= node.kind == Node::Kind::If || node.kind == Node::Kind::Chain ||
                   (node.kind == Node::Kind::Case && !readsArgument);
  for (const Node &child : node.children)
    noteComputedVariables(child, isConditional);
}

void Interpreter::findSwitches(const Node &node) {
  if (isAsking_ || record_.scripts.empty() || !hiddenByLocals_.empty())
    return;
  Words literals;
  addLiterals(node.words, literals);
  for (const Node &item : node.children)
    addLiterals(item.words, literals);
  if (llvm::any_of(node.words, [](const TracedText &word) { return word.str().find("$(") != std::string::npos; }))
    return;
  for (const TracedText &word : node.words) {
    const std::string name = testedVariable(word.str());
    const bool isArgument = name == "1" && state_.arguments.size() <= 2;
    if (name.empty() || (llvm::isDigit(name[0]) && !isArgument) || computed_.contains(name) || describesMachine(name))
      continue;
    const auto test = [&](const TracedText &value) -> std::optional<bool> {
      const llvm::SaveAndRestore pinned(pinned_);
      const llvm::SaveAndRestore arguments(state_.arguments);
      pinned_[name] = value;
      if (isArgument)
        state_.arguments = {state_.arguments[0], value};
      Words words;
      for (const TracedText &each : node.words)
        words.push_back(expandText(each));
      if (node.kind == Node::Kind::Case)
        return llvm::any_of(literals, [&](const TracedText &literal) { return literal.str() == words[0].str(); });
      return evaluateTest({context_, state_.directory, words[0].str(), std::span(words).subspan(1), input_},
                          words[0].str() == "[[");
    };
    llvm::append_range(record_.switches,
                       switchesOf(isArgument ? "$1" : name, variable(name).value_or(TracedText()), literals, test));
  }
}

} // namespace culift::shell
