#include "rules/warp_calls/synced_warp_calls.h"

#include "code/token_brackets.h"
#include "model/error.h"
#include "text/lines.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift {
namespace {

/// More than any one statement needs, so that the rest of a large file is not read for each call.
constexpr uint32_t kLongestStatement = 16384;

std::vector<Token> tokensFrom(const Files &files, Span start) {
  return tokensIn(files, {start.file, start.offset, kLongestStatement});
}

/// "#define SHUFFLE __shfl" has to take arguments before it can add one.
llvm::Expected<std::vector<Edit>> syncAlias(const Files &files, const Reference &call, std::string_view replacement,
                                            const WarpMask &mask) {
  const std::vector<Token> line = tokensIn(files, lineAround(files, call.span));
  if (line.size() != 4 || line[1].text != "define" || line[3].span != call.span)
    return failure("the name and its arguments are not written together");
  return std::vector<Edit>{{line[2].span.atEnd(), "(...)"},
                           {call.span, fmt::format("{}({}, __VA_ARGS__)", replacement, mask.expression)}};
}

/// Where an asm statement takes one more input, and the number that it gets.
struct NewOperand {
  Span place;
  std::string_view lead;
  int number = 0;
};

std::optional<NewOperand> nextOperand(const Files &files, const Reference &statement) {
  const std::vector<Token> tokens = tokensFrom(files, statement.span);
  const size_t open = std::ranges::find(tokens, "(", &Token::text) - tokens.begin();
  const std::optional<size_t> close = closingBracket(tokens, open);
  if (!close || tokens.front().text.find("asm") == std::string_view::npos)
    return std::nullopt;
  NewOperand operand;
  size_t colons = 0;
  size_t at = open + 1;
  for (; at < *close; ++at) {
    if (tokens[at].text == ":" || tokens[at].text == "::") {
      if (colons + tokens[at].text.size() > 2)
        break;
      colons += tokens[at].text.size();
    } else if (tokens[at].text == "(") {
      operand.number += colons > 0;
      at = *closingBracket(tokens, at);
    } else if (colons > 0 && tokens[at].kind == Token::Kind::Word) {
      return std::nullopt;
    }
  }
  // Without a colon, the % signs in the text would change their meaning.
  if (colons == 0 || (at < *close && colons == 1))
    return std::nullopt;
  operand.place = tokens[at - 1].span.atEnd();
  operand.lead = tokens[at - 1].text == ")" ? ", " : " ";
  if (colons == 1)
    operand.lead = " : ";
  return operand;
}

} // namespace

llvm::Expected<std::vector<Edit>> syncCall(const Files &files, const Reference &call, const Row &row,
                                           const WarpMask &mask) {
  if (call.isPasted)
    return failure("the name is put together by a macro");
  const std::vector<Token> tokens = tokensFrom(files, call.span);
  const std::optional<size_t> close =
      tokens.size() > 2 && tokens[1].text == "(" ? closingBracket(tokens, 1) : std::nullopt;
  if (!close)
    return syncAlias(files, call, row["replacement"], mask);

  std::vector<Edit> edits = mask.declarations;
  const bool isPadded = tokens[2].span.offset > tokens[1].span.end() && !tokens[2].startsLine;
  const bool needsBool = row["kind"] == "bool" && (call.arguments.empty() || call.arguments[0].type != "bool");
  const Span opening = call.span.through(tokens[1].span);
  edits.push_back(
      {opening, fmt::format("{}{}{}{},{}{}", row["replacement"], files.text(opening).substr(call.span.length),
                            isPadded ? " " : "", mask.expression, isPadded || tokens[2].startsLine ? "" : " ",
                            needsBool ? "bool(" : "")});
  if (needsBool)
    edits.push_back({tokens[*close].span.atStart(), ")"});
  return edits;
}

llvm::Expected<std::vector<Edit>> syncInstruction(const Files &files, const Reference &statement,
                                                  const WarpInstruction &instruction, const WarpMask &mask) {
  if (!instruction.semicolon || files.text(instruction.opcode) != instruction.name.substr(0, instruction.opcode.length))
    return failure("the instruction is put together by a macro");
  if (instruction.followsBranch)
    return failure("the statement has branches of its own, so the lanes that arrive are not known");

  std::vector<Edit> edits = mask.declarations;
  std::string members = "0xffffffff";
  if (!mask.isFull()) {
    const std::optional<NewOperand> operand = nextOperand(files, statement);
    if (!operand)
      return failure("only some lanes may arrive, and the statement's operands cannot be extended");
    members = fmt::format("%{}", operand->number);
    edits.push_back({operand->place, fmt::format("{}\"r\"({})", operand->lead, mask.expression)});
  }
  if (instruction.guardStart) {
    edits.push_back({instruction.guardStart, fmt::format("{{ .reg .b32 members; vote.sync.ballot.b32 members, {}, {}; ",
                                                         instruction.guard, members)});
    members = "members";
  }
  edits.push_back({instruction.opcode.atEnd(), ".sync"});
  edits.push_back({instruction.semicolon, fmt::format(", {};{}", members, instruction.guardStart ? " }" : "")});
  return edits;
}

} // namespace culift
