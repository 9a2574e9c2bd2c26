#include "code/syntax_queries.h"
#include "code/token_brackets.h"
#include "knowledge/table.h"
#include "model/source_facts.h"
#include "rules/api/api_uses.h"
#include "rules/rule.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

constexpr std::string_view kName = "symbol-by-string";
constexpr Version kSince = {5, 0};

const Argument *symbolArgument(const Reference &call) {
  const std::vector<Row> rows = findRows("watched", call.name);
  const size_t position = !rows.empty() && rows.front()["rule"] == kName ? rows.front().number("argument") : 0;
  return position > 0 && position <= call.arguments.size() ? &call.arguments[position - 1] : nullptr;
}

const Variable *localNamed(const Unit &unit, const Reference &call, std::string_view name) {
  if (call.function < 0)
    return nullptr;
  const Function &function = unit.functions[call.function];
  for (const Variable &each : llvm::concat<const Variable>(function.parameters, function.locals))
    if (each.name == name)
      return &each;
  return nullptr;
}

/// A name that is only known at run time: the text of a std::string, or a parameter that a wrapper was given.
bool isRunTimeString(const Project &project, const Unit &unit, const Reference &call, const Argument &argument) {
  const std::string_view text = project.files.text(argument.span);
  const bool takesAddress = !unit.isC && call.name.find("Symbol") != std::string::npos;
  return text.ends_with(".c_str()") ||
         (takesAddress && argument.type == "const char *" && localNamed(unit, call, text));
}

/// How to write the one variable or kernel of this unit that the string names, if it is declared by then.
std::optional<std::string> symbolNamed(const Unit &unit, const Reference &call, std::string_view name) {
  std::set<std::string> found;
  const auto consider = [&](const std::string &symbol, Span declaration) {
    const bool isLater = declaration.file == call.site.file && declaration.offset > call.site.offset;
    if (!isLater && (symbol == name || lastName(symbol) == name))
      found.insert(symbol);
  };
  for (const Variable &variable : unit.variables)
    consider(variable.name, variable.nameSpan);
  for (const DeviceSymbol &symbol : unit.deviceDefinitions)
    if (symbol.kind == DeviceSymbol::Kind::Kernel)
      consider(symbol.name, symbol.span);
  if (found.size() != 1)
    return std::nullopt;
  return (localNamed(unit, call, *found.begin()) ? "::" : "") + *found.begin();
}

/// The # of an argument that a macro makes from its parameter, as in `#symbol`.
Span stringizerOf(const Project &project, const Reference &call, const Argument &argument) {
  const std::vector<Token> tokens = tokensIn(project.files, Span::whole(call.span.file));
  const std::optional<size_t> name = tokenAt(tokens, call.span.offset);
  if (!name || !tokens[*name].inDirective || *name + 1 == tokens.size() || tokens[*name + 1].text != "(")
    return {};
  const std::vector<std::span<const Token>> written = argumentsAt(tokens, *name + 1);
  const size_t position = &argument - call.arguments.data();
  const bool isStringized =
      position < written.size() && written[position].size() == 2 && written[position][0].text == "#";
  return isStringized ? written[position][0].span : Span();
}

void proposeFix(const Project &project, const Unit &unit, const Reference &call, const Argument &argument,
                Finding &finding) {
  if (const Span hash = unit.isCuda ? stringizerOf(project, call, argument) : Span()) {
    finding.fix = {"drop the #", {{hash, ""}}, {"each symbol is declared where the macro is used"}};
    return;
  }
  // A cast of the literal goes with it.
  llvm::StringRef name = project.files.text(argument.span);
  if (name.starts_with('(') && name.ends_with('"'))
    name = name.split(')').second.ltrim();
  const bool isLiteral = name.consume_front("\"") && name.consume_back("\"");
  const std::optional<std::string> symbol = isLiteral && unit.isCuda ? symbolNamed(unit, call, name) : std::nullopt;
  if (!symbol) {
    finding.manual =
        isLiteral
            ? fmt::format("'{}' is not declared above this call, so move the call to the .cu file that defines it",
                          name.str())
            : "the name is not written at the call, so pass the variable down instead: a wrapper can take it as `const "
              "T &symbol`";
    return;
  }
  finding.fix = {fmt::format("pass {} itself", *symbol), {{argument.span, *symbol}}};
  if (!call.call.contains(argument.span)) {
    finding.fix->assume("the macro has no other use for the string");
  }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units)
    for (const Reference &call : unit.references) {
      const Argument *argument = symbolArgument(call);
      if (!argument || !(argument->isString || isRunTimeString(project, unit, call, *argument)))
        continue;
      Finding finding = {.span = argument->span ? argument->span : call.span,
                         .subject = call.name,
                         .message = fmt::format("'{}' has not looked up a symbol by its name since CUDA {}, and fails "
                                                "at run time; pass the symbol itself",
                                                call.name, kSince.str()),
                         .since = kSince};
      proposeFix(project, unit, call, *argument, finding);
      weighCertainty(call, finding);
      findings.push_back(finding.under(unit.condition));
    }
  return findings;
}

} // namespace

Rule symbolByString() { return {check}; }

} // namespace culift::rules
