#include "builds/cmake/language/conditions.h"

#include "builds/cmake/language/interpreter.h"
#include "builds/cmake/toolkit.h"

#include <cstdlib>

#include "builds/switches.h"
#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

using Operands = std::vector<Operand>;

Truth negation(Truth truth) { return truth ? Truth(!*truth) : truth; }

Truth both(Truth left, Truth right) {
  if (left == false || right == false)
    return false;
  return left && right ? Truth(true) : std::nullopt;
}

std::optional<double> leadingNumber(const std::string &text) {
  char *end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return end == text.c_str() ? std::nullopt : std::optional(number);
}

/// `relation` is LESS, GREATER_EQUAL and so on.
bool holds(std::string_view relation, std::partial_ordering order) {
  return (std::is_lt(order) && relation.starts_with("LESS")) ||
         (std::is_gt(order) && relation.starts_with("GREATER")) || (std::is_eq(order) && relation.ends_with("EQUAL"));
}

/// CMake reduces the arguments in passes, one for each level of operator, and so does this.
class Evaluation {
public:
  explicit Evaluation(Interpreter &cmake) : cmake_(cmake), expandsQuoted_(!cmake.policies["CMP0054"].isNew) {}

  Truth evaluate(Operands all) {
    std::vector<Operands> open(1);
    for (Operand &operand : all) {
      if (is(operand, "(")) {
        open.emplace_back();
      } else if (is(operand, ")") && open.size() > 1) {
        const Truth inner = evaluateFlat(std::move(open.back()));
        open.pop_back();
        open.back().push_back(result(inner));
      } else {
        open.back().push_back(std::move(operand));
      }
    }
    return open.size() == 1 ? evaluateFlat(std::move(open.back())) : std::nullopt;
  }

private:
  /// Gives the operand that the first few reduce to, and how many those are.
  using Reduction = std::optional<std::pair<Truth, size_t>>;
  using Reducer = Reduction (Evaluation::*)(std::span<const Operand>);

  Truth evaluateFlat(Operands operands) {
    for (const Reducer reducer :
         {&Evaluation::unary, &Evaluation::binary, &Evaluation::logicalNot, &Evaluation::logical})
      while (reduce(operands, reducer) && cmake_.spend(operands.size() / 8)) {
      }
    if (operands.empty())
      return false;
    return operands.size() == 1 ? truth(operands[0]) : std::nullopt;
  }

  bool reduce(Operands &operands, Reducer reducer) {
    size_t kept = 0;
    const size_t count = operands.size();
    for (size_t at = 0; at < count; ++kept) {
      const Reduction reduction = (this->*reducer)(std::span(operands).subspan(at));
      if (reduction)
        operands[kept] = result(reduction->first);
      else if (kept != at)
        operands[kept] = std::move(operands[at]);
      at += reduction ? reduction->second : 1;
    }
    operands.resize(kept);
    return kept < count;
  }

  Operand result(Truth truth) const { return {truth ? TracedText(*truth ? "1" : "0") : cmake_.unknown(), true}; }
  bool isBare(const Operand &operand) const { return !operand.isQuoted || expandsQuoted_; }
  bool is(const Operand &operand, std::string_view keyword) const {
    return isBare(operand) && operand.text.str() == keyword;
  }

  TracedText value(const Operand &operand) {
    const TracedText *found = isBare(operand) && operand.text.isKnown() ? cmake_.find(operand.text.str()) : nullptr;
    return found ? *found : operand.text;
  }

  Truth truth(const Operand &operand) {
    const std::string &text = operand.text.str();
    if (!operand.text.isKnown())
      return std::nullopt;
    if (isTrueConstant(text) || isFalseConstant(text))
      return isTrueConstant(text);
    if (double number = 0; llvm::to_float(text, number))
      return number != 0;
    if (!isBare(operand))
      return false;
    const TracedText *found = cmake_.find(text);
    if (!found)
      noteUndefined(text);
    return found ? truthOf(*found) : false;
  }

  void noteUndefined(const std::string &name) {
    if (cmake_.isSettable(name) && !cmake_.workspace.mayAssign(name) && name != "CMAKE_BUILD_TYPE")
      cmake_.offerSwitch(name, "ON", /*isPlaceholder=*/true);
    else if (!cmake_.variables.find(cmake_.variables.current(), name))
      cmake_.defaulted.insert(name);
  }

  Truth isDefined(const std::string &name) {
    if (const std::optional<std::string> variable = environmentName(name)) {
      noteUndefined(name);
      return cmake_.environment(*variable).has_value();
    }
    llvm::StringRef inner = name;
    if (inner.consume_front("CACHE{") && inner.consume_back("}"))
      return cmake_.cached(inner) != nullptr;
    const TracedText *found = cmake_.find(name);
    if (!found)
      noteUndefined(name);
    return found && isOpaque(*found) ? Truth() : found != nullptr;
  }

  Truth exists(const TracedText &text, bool asFolder) {
    // What a find command or a package came up with is there.
    if (!text.isKnown())
      return text.size() == 2 && text.str()[0] == '/' ? Truth(true) : std::nullopt;
    if (text.empty() || isFalseConstant(text.str()))
      return false;
    const Path path = cmake_.sourcePath(text);
    if (cmake_.written.contains(path))
      return !asFolder;
    const bool isOwn = cmake_.isInSourceTree(path);
    const Presence presence =
        isOwn || isOfSystem(cmake_.context(), path) ? presenceOf(cmake_.context(), path) : Presence::Unknown;
    if (presence == Presence::Unknown)
      return std::nullopt;
    if (presence != Presence::Missing)
      return !asFolder || presence == Presence::Folder;
    cmake_.missedFile = true;
    return text.str().starts_with('/') ? Truth(false) : std::nullopt;
  }

  Truth isTarget(const std::string &name) {
    if (cmake_.project.findTarget(name) || hasToolkitTarget(cmake_, name))
      return true;
    const auto [package, member] = llvm::StringRef(name).split("::");
    return !member.empty() && cmake_.packages.contains(package.lower());
  }

  Reduction unary(std::span<const Operand> operands) {
    if (operands.size() < 2 || !isBare(operands[0]))
      return std::nullopt;
    const std::string_view test = operands[0].text.str();
    const TracedText &subject = operands[1].text;
    const auto known = [&](Truth truth) { return Reduction({subject.isKnown() ? truth : std::nullopt, 2}); };
    if (test == "EXISTS" || test == "IS_DIRECTORY" || test == "IS_READABLE")
      return {{exists(subject, test == "IS_DIRECTORY"), 2}};
    if (test == "DEFINED")
      return known(isDefined(subject.str()));
    if (test == "COMMAND")
      return known(cmake_.hasCommand(subject.str()));
    if (test == "TARGET")
      return known(isTarget(subject.str()));
    if (test == "POLICY")
      return known(true);
    if (test == "IS_ABSOLUTE")
      return {{subject.str().starts_with(TracedText::kUnknown) ? Truth() : subject.str().starts_with('/'), 2}};
    if (test == "IS_SYMLINK" || test == "IS_WRITABLE" || test == "IS_EXECUTABLE" || test == "TEST")
      return {{std::nullopt, 2}};
    return std::nullopt;
  }

  void offerComparison(const Operand &subject, const TracedText &wanted) {
    const std::string &name = subject.variable.empty() && isBare(subject) ? subject.text.str() : subject.variable;
    const std::string &text = wanted.str();
    const auto isPlain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '-'; };
    if (text.empty() || !llvm::all_of(text, isPlain) || !cmake_.isSettable(name))
      return;
    if (cmake_.get(name).str() == text) {
      cmake_.matchedSwitch = true;
      return;
    }
    // An architecture that the user would pass is the user's own choice, and no fault of the project.
    const bool isArchitecture = llvm::isDigit(text[0]) || text.starts_with("sm_") || text.starts_with("compute_");
    cmake_.offerSwitch(name, text, isArchitecture);
  }

  void offerEitherComparison(const Operand &left, const Operand &right) {
    if (!left.isQuoted || !left.variable.empty())
      offerComparison(left, value(right));
    else
      offerComparison(right, left.text);
  }

  Truth matches(const Operand &subject, const TracedText &expression) {
    for (const TracedText &alternative : splitAt(expression, "^$()|"))
      offerComparison(subject, alternative);
    const TracedText text = value(subject);
    const Pattern &pattern = cmake_.workspace.pattern(expression.str());
    const std::optional<Pattern::Match> match = pattern.find(text);
    if (isOpaque(text) || !expression.isKnown() || !pattern.isValid() || (!match && !text.isKnown())) {
      cmake_.setMatches(Words(4, cmake_.unknown()));
      return std::nullopt;
    }
    cmake_.setMatches(match ? match->groups : Words());
    return match.has_value();
  }

  Truth isInList(const Operand &item, const Operand &list) {
    const TracedText wanted = value(item);
    offerComparison(list, wanted);
    const TracedText items = cmake_.get(list.text.str());
    const auto isWanted = [&](const TracedText &each) { return each.str() == wanted.str(); };
    if (wanted.isKnown() && llvm::any_of(splitList(items, Empties::Keep), isWanted))
      return true;
    return wanted.isKnown() && items.isKnown() ? Truth(false) : std::nullopt;
  }

  static Truth compare(std::string_view kind, std::string_view relation, const TracedText &left,
                       const TracedText &right) {
    if (!left.isKnown() || !right.isKnown())
      return kind == "STR" && relation == "EQUAL" && !mayBeEqual(left, right) ? Truth(false) : std::nullopt;
    // A switch that was only turned on stands for any number.
    if (kind != "STR" && (left.str() == "ON" || right.str() == "ON") && relation != "EQUAL")
      return std::nullopt;
    if (kind == "VERSION_")
      return holds(relation, compareVersions(left.str(), right.str()));
    if (!kind.empty())
      return holds(relation, left.str() <=> right.str());
    const std::optional<double> one = leadingNumber(left.str());
    const std::optional<double> other = leadingNumber(right.str());
    return one && other && holds(relation, *one <=> *other);
  }

  Reduction binary(std::span<const Operand> operands) {
    // What is left of if(${EMPTY} MATCHES ...).
    if (operands.size() >= 2 && is(operands[0], "MATCHES"))
      return {{false, 2}};
    if (operands.size() < 3 || !isBare(operands[1]))
      return std::nullopt;
    const std::string_view test = operands[1].text.str();
    if (test == "MATCHES")
      return {{matches(operands[0], operands[2].text), 3}};
    if (test == "IN_LIST")
      return {{isInList(operands[0], operands[2]), 3}};
    if (test == "IS_NEWER_THAN")
      return {{std::nullopt, 3}};
    llvm::StringRef relation = test;
    std::ignore =
        relation.consume_front("STR") || relation.consume_front("VERSION_") || relation.consume_front("PATH_");
    if (!llvm::is_contained({"EQUAL", "LESS", "GREATER", "LESS_EQUAL", "GREATER_EQUAL"}, relation))
      return std::nullopt;
    if (relation == "EQUAL")
      offerEitherComparison(operands[0], operands[2]);
    const std::string_view kind = test.substr(0, test.size() - relation.size());
    return {{compare(kind, relation, value(operands[0]), value(operands[2])), 3}};
  }

  Reduction logicalNot(std::span<const Operand> operands) {
    if (operands.size() < 2 || !is(operands[0], "NOT"))
      return std::nullopt;
    return {{negation(truth(operands[1])), 2}};
  }

  Reduction logical(std::span<const Operand> operands) {
    if (operands.size() < 3 || !(is(operands[1], "AND") || is(operands[1], "OR")))
      return std::nullopt;
    const Truth left = truth(operands[0]);
    const Truth right = truth(operands[2]);
    return {{is(operands[1], "AND") ? both(left, right) : negation(both(negation(left), negation(right))), 3}};
  }

  Interpreter &cmake_;
  bool expandsQuoted_;
};

} // namespace

Truth evaluateCondition(Interpreter &cmake, std::vector<Operand> operands) {
  return Evaluation(cmake).evaluate(std::move(operands));
}

} // namespace culift::cmake
