#include "rules/pins/release_tests.h"

#include "builds/python/expression_parser.h"
#include "builds/words.h"
#include "text/matches.h"

#include <llvm/ADT/StringExtras.h>

namespace culift::rules {
namespace {

using Node = python::Node;
using Kind = Node::Kind;
using Truth = std::optional<bool>;

/// A driver's version, and a GPU's compute capability, have the same words and other numbers.
bool namesRelease(llvm::StringRef text) {
  const std::string lower = text.lower();
  return matches("(cuda|cudart|nvrtc|nvcc|ctk)[a-z]*[_.]*(toolkit|runtime|get|bare_metal|_|\\.)*(ver|major)|"
                 "runtimegetversion|version\\.cuda",
                 lower) &&
         !matches("driver|capab|hip|cudnn|python_|minor", lower);
}

Truth both(Truth one, Truth other) {
  return one == false || other == false ? false : one && other ? Truth(true) : std::nullopt;
}
Truth negation(Truth truth) { return truth ? Truth(!*truth) : truth; }

/// Empty unless it is a plain string.
llvm::StringRef stringIn(const Node &node) {
  const Node &only = node.kind == Kind::Concatenation && node.children.size() == 1 ? node.children[0] : node;
  return only.kind == Kind::String ? llvm::StringRef(only.text.str()) : "";
}

/// How the release compares with 12, 12080, "12.8", (12, 8) or Version("12.8").
std::optional<std::strong_ordering> compare(Version release, const Node &constant) {
  if (constant.kind == Kind::Call && constant.children.size() == 2)
    return !stringIn(constant.children[1]).empty() ? compare(release, constant.children[1]) : std::nullopt;
  std::vector<llvm::StringRef> parts;
  if (constant.kind != Kind::List)
    llvm::append_range(
        parts,
        llvm::split(constant.kind == Kind::Number ? llvm::StringRef(constant.text.str()) : stringIn(constant), '.'));
  for (const Node &item : constant.kind == Kind::List ? std::span(constant.children) : std::span<const Node>())
    parts.emplace_back(item.text.str());
  int major = 0, minor = 0;
  if (parts.empty() || parts[0].getAsInteger(10, major) || (parts.size() > 1 && parts[1].getAsInteger(10, minor)))
    return std::nullopt;
  if (major >= 1000)
    return release.major * 1000 + release.minor * 10 <=> major;
  if (major >= 100)
    return release.major * 10 + release.minor <=> major;
  return parts.size() == 1 ? release.major <=> major
                           : std::pair(release.major, release.minor) <=> std::pair(major, minor);
}

class Decider {
public:
  Decider(const Files &files, const std::set<std::string_view> &variables, Version release)
      : files_(files), variables_(variables), release_(release) {}

  Truth decide(const Node &test) const {
    const std::string &operation = test.text.str();
    const std::vector<Node> &operands = test.children;
    if (test.kind == Kind::Call && operands.size() == 2 && operands[0].kind == Kind::Attribute &&
        operands[0].text.str() == "startswith" && isRelease(operands[0].children[0]) && !stringIn(operands[1]).empty())
      return llvm::StringRef(release_.str() + ".").starts_with(stringIn(operands[1]));
    if (test.kind != Kind::Operation)
      return std::nullopt;
    if (operands.size() == 1)
      return operation == "not" ? negation(decide(operands[0])) : std::nullopt;
    if (operation == "and")
      return both(decide(operands[0]), decide(operands[1]));
    if (operation == "or")
      return negation(both(negation(decide(operands[0])), negation(decide(operands[1]))));
    return relate(operands[0], operation, operands[1]);
  }

private:
  bool isRelease(const Node &value) const {
    if (value.kind == Kind::Name)
      return variables_.contains(value.text.str()) || namesRelease(value.text.str());
    return (value.kind == Kind::Attribute || value.kind == Kind::Call) && namesRelease(files_.text(value.span));
  }

  Truth relate(const Node &left, std::string_view operation, const Node &right) const {
    if (operation == "not in")
      return negation(relate(left, "in", right));
    if (operation == "in" && right.kind == Kind::List && isRelease(left)) {
      Truth isAbsent = true;
      for (const Node &item : right.children)
        isAbsent = both(isAbsent, relate(left, "!=", item));
      return negation(isAbsent);
    }
    const std::optional<std::strong_ordering> order = isRelease(left)    ? compare(release_, right)
                                                      : isRelease(right) ? compare(release_, left)
                                                                         : std::nullopt;
    if (!order || !isOneOf(operation, {"==", "!=", "<", "<=", ">", ">="}))
      return std::nullopt;
    if (*order == 0)
      return operation != "!=" && operation.ends_with('=');
    return operation == "!=" || operation.starts_with((*order < 0) == isRelease(left) ? '<' : '>');
  }

  const Files &files_;
  const std::set<std::string_view> &variables_;
  Version release_;
};

} // namespace

bool opensTest(const ScriptLine &line) { return isOneOf(line[0], {"if", "IF"}); }
bool continuesTest(const ScriptLine &line) { return isOneOf(line[0], {"elif", "else", "ELIF", "ELSE"}); }

ReleaseTests::ReleaseTests(const Files &files, Path file) : files_(files) {
  std::set<std::string_view> others;
  for (const ScriptLine &line : linesOf(files, file))
    // As in `major, minor = nvrtc.getVersion()`.
    if (const size_t equals = line[1] == "="                     ? 1
                              : line[1] == "," && line[3] == "=" ? 3
                                                                 : 0;
        equals > 0 && equals + 1 < line.tokens.size()) {
      const std::string_view value = files.text(line.tokens[equals + 1].span.through(line.tokens.back().span));
      const bool isPlain = value.find_first_of("<>=*/%+[ ") == std::string_view::npos;
      (isPlain && namesRelease(value) ? variables_ : others).insert(line[0]);
    }
  std::erase_if(variables_, [&](std::string_view name) { return others.contains(name); });
}

std::optional<bool> ReleaseTests::holds(const ScriptLine &test, Version release) const {
  if (test.tokens.size() < 3)
    return std::nullopt;
  const auto [answer, isNew] = answers_.try_emplace({&test, release});
  if (!isNew)
    return answer->second;
  const Span span = test.tokens[1].span.through(test.tokens.back().span);
  python::ExpressionParser parser(TracedText::written(files_.text(span), span.file, span.offset),
                                  python::Dialect::Python);
  return answer->second = Decider(files_, variables_, release).decide(parser.expressions());
}

std::optional<bool> ReleaseTests::isReached(const ScriptLine &line, Version release, bool onlyCompileTime) const {
  Truth isTaken = true;
  for (const ScriptLine *branch = line.parent; branch; branch = branch->parent) {
    if ((!opensTest(*branch) && !continuesTest(*branch)) || (onlyCompileTime && llvm::isLower((*branch)[0][0])))
      continue;
    if ((*branch)[1] != ":")
      isTaken = both(isTaken, holds(*branch, release));
    for (const ScriptLine *earlier = branch; continuesTest(*earlier) && earlier->previous;) {
      earlier = earlier->previous;
      isTaken = both(isTaken, negation(holds(*earlier, release)));
    }
  }
  return isTaken;
}

} // namespace culift::rules
