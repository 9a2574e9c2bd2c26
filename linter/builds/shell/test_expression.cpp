#include "builds/shell/pattern.h"
#include "builds/shell/tools.h"
#include "builds/switches.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace culift::shell {

namespace {

constexpr size_t kMostWords = 256;

using Truth = std::optional<bool>;

class TestExpression {
public:
  TestExpression(const ToolCall &call, std::span<const TracedText> words, bool isExtended)
      : call_(call), rest_(words), isExtended_(isExtended) {}

  /// A malformed test fails, as it does in a shell, unless an unknown word might mend it.
  Truth whole() {
    const bool isKnown = isDecidable(join(rest_));
    const Truth result = either();
    return rest_.empty() ? result : isKnown ? Truth(false) : std::nullopt;
  }

private:
  bool accept(std::string_view word) {
    if (rest_.empty() || rest_[0].str() != word)
      return false;
    rest_ = rest_.subspan(1);
    return true;
  }

  Truth either() {
    Truth result = both();
    while (accept("-o") || accept("||")) {
      const Truth next = both();
      result = result == true || next == true ? Truth(true) : result && next ? Truth(false) : std::nullopt;
    }
    return result;
  }

  Truth both() {
    Truth result = primary();
    while (accept("-a") || accept("&&")) {
      const Truth next = primary();
      result = result == false || next == false ? Truth(false) : result && next ? Truth(true) : std::nullopt;
    }
    return result;
  }

  std::span<const TracedText> take(size_t count) { return std::exchange(rest_, rest_.subspan(count)); }

  Truth primary() {
    if (rest_.size() >= 3 && llvm::is_contained<std::string_view>({"=", "==", "!=", "=~", "<", ">", "-eq", "-ne", "-lt",
                                                                   "-le", "-gt", "-ge", "-nt", "-ot", "-ef"},
                                                                  rest_[1].str())) {
      const auto words = take(3);
      return compare(words[0], words[1].str(), words[2]);
    }
    if (accept("!")) {
      const Truth inner = primary();
      return inner ? Truth(!*inner) : std::nullopt;
    }
    if (accept("(")) {
      const Truth inner = either();
      return accept(")") ? inner : std::nullopt;
    }
    if (rest_.size() >= 2 && rest_[0].size() == 2 && rest_[0].str()[0] == '-') {
      const auto words = take(2);
      return unary(words[0].str()[1], words[1]);
    }
    return rest_.empty() ? Truth(false) : unary('n', take(1)[0]);
  }

  Truth unary(char letter, const TracedText &word) const {
    if (letter == 'n' || letter == 'z') {
      const bool mayBeEmpty =
          !isDecidable(word) && word.str().find_first_not_of(TracedText::kUnknown) == std::string::npos;
      return mayBeEmpty ? std::nullopt : Truth(word.empty() == (letter == 'z'));
    }
    const Presence presence = word.empty()     ? Presence::Missing
                              : word.isKnown() ? presenceOf(call_.context, call_.directory / word.str())
                                               : Presence::Unknown;
    if (presence == Presence::Unknown || !llvm::StringRef("defrswx").contains(letter))
      return std::nullopt;
    return letter == 'd'   ? presence == Presence::Folder
           : letter == 'f' ? presence == Presence::File
                           : presence != Presence::Missing;
  }

  Truth compare(const TracedText &left, const std::string &operation, const TracedText &right) const {
    if (!isDecidable(left) || !isDecidable(right))
      return operation.ends_with('=') && !isExtended_ && !mayBeEqual(left, right) ? Truth(operation == "!=")
                                                                                  : std::nullopt;
    if (operation.ends_with('='))
      return (isExtended_ ? matchesWildcard(right.str(), left.str()) : left.str() == right.str()) ==
             (operation != "!=");
    if (!left.isKnown() || !right.isKnown())
      return operation == "-eq" || operation == "-ne" ? Truth(operation == "-ne") : std::nullopt;
    if (operation == "=~") {
      const std::optional<Pattern> pattern = Pattern::compile(right.str(), Pattern::Dialect::Extended);
      return pattern ? Truth(pattern->find(left).has_value()) : std::nullopt;
    }
    if (operation.size() == 1)
      return operation == "<" ? left.str() < right.str() : left.str() > right.str();
    if (operation == "-nt" || operation == "-ot" || operation == "-ef")
      return std::nullopt;
    long a = 0, b = 0;
    if (!readInteger(left, a) || !readInteger(right, b))
      return false;
    return llvm::StringSwitch<bool>(operation)
        .Case("-eq", a == b)
        .Case("-ne", a != b)
        .Case("-lt", a < b)
        .Case("-le", a <= b)
        .Case("-gt", a > b)
        .Default(a >= b);
  }

  bool readInteger(const TracedText &word, long &number) const {
    return (isExtended_ && word.empty()) || llvm::to_integer(llvm::StringRef(word.str()).trim(), number, 10);
  }

  const ToolCall &call_;
  std::span<const TracedText> rest_;
  bool isExtended_;
};

} // namespace

std::optional<bool> evaluateTest(const ToolCall &call, bool isExtended) {
  std::span<const TracedText> words = call.arguments;
  if (call.name != "test" && !words.empty())
    words = words.first(words.size() - 1);
  return words.size() > kMostWords ? std::nullopt : TestExpression(call, words, isExtended).whole();
}

} // namespace culift::shell
