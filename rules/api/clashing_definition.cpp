#include "code/nearby_tokens.h"
#include "code/prerequisites.h"
#include "code/version_guard.h"
#include "knowledge/table.h"
#include "model/source_facts.h"
#include "program/unit_headers.h"
#include "rules/rule.h"
#include "text/lines.h"

#include <algorithm>

#include "knowledge/toolkit_headers.h"
#include "model/file_kinds.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::rules {
namespace {

/// As provided.tsv spells them. One taken by value is ambiguous beside one taken by reference, so both count.
std::string parametersOf(const Function &function) {
  std::vector<std::string> types;
  for (const Variable &parameter : function.parameters) {
    llvm::StringRef type = parameter.type.name;
    if (!parameter.type.isPointer())
      type.consume_front("const ");
    type.consume_back("const");
    types.push_back(type.rtrim(" &").str());
  }
  return llvm::join(types, ",");
}

bool isSeenWith(const Row &row, const Unit &unit, const Function &function) {
  if (row["side"] == "any")
    return true;
  return unit.isCuda && (function.passes.host || std::ranges::any_of(function.passes.architectures, [&](int each) {
                           return each >= row.number("architecture");
                         }));
}

/// The toolkit lacks its own under this condition.
std::string keepCondition(const Row &row) {
  std::string older = versionTest("runtime", *row.version("since"))->below();
  if (row["side"] == "any")
    return older;
  const std::string oldGpu = fmt::format("defined(__CUDA_ARCH__) && __CUDA_ARCH__ < {}0", row["architecture"]);
  return needsGuard({}, row.version("since")) ? fmt::format("{} || ({})", older, oldGpu) : oldGpu;
}

/// Completes `#if __CUDA_ARCH__ < 600`, which also holds in the host pass, if it holds nothing but the function.
std::optional<Edit> completeGuard(const Project &project, NearbyTokens &tokens, const Function &function,
                                  const std::string &condition) {
  const std::span<const Token> above = tokens.before(function.span);
  if (above.empty() || !above.back().inDirective || tokens.next(function.span, 1) != "endif")
    return std::nullopt;
  const std::span<const Token> line = tokens.within(lineAround(project.files, above.back().span));
  const bool comparesOnly = std::ranges::all_of(llvm::drop_begin(line, 2), [](const Token &each) {
    return each.kind == Token::Kind::Number ||
           llvm::is_contained({"__CUDA_ARCH__", "<", "<=", "(", ")"}, llvm::StringRef(each.text));
  });
  if (line.size() < 5 || line[1].text != "if" || !comparesOnly)
    return std::nullopt;
  return Edit{line[2].span.through(line.back().span), condition};
}

void proposeFix(const Project &project, NearbyTokens &tokens, const Unit &unit, const Function &function,
                const Row &row, Draft &draft) {
  const Files &files = project.files;
  const std::string condition = keepCondition(row);
  const std::span<const Token> code = tokens.within(function.span);
  const std::span<const Token> below = tokens.after(function.span);
  if (code.empty() || code.back().text != "}" || code.front().inDirective || !code.front().startsLine ||
      (!below.empty() && !below.front().startsLine && below.front().text != ";")) {
    draft.finding.manual =
        fmt::format("the definition does not stand on lines of its own, so put it under `#if {}` yourself", condition);
    return;
  }
  Fix fix = {"keep it only where the toolkit has none", {}, {"the two compute the same"}};
  if (const std::optional<Edit> edit =
          row["side"] == "cuda" ? completeGuard(project, tokens, function, condition) : std::nullopt) {
    fix.edits = {*edit};
  } else {
    const Span first = lineAround(files, function.span).atStart();
    const Span last = lineAround(files, function.span.atEnd()).atEnd();
    fix.edits = {{first, withLineEndingsAt(files, first, fmt::format("#if {}\n", condition))},
                 {last, withLineEndingsAt(files, last, "\n#endif")}};
  }
  draft.finding.fix = std::move(fix);
  if (!unit.isCuda)
    draft.includes.emplace_back(function.span, "cuda_runtime_api.h");
}

Draft report(const Project &project, const Unit &unit, const Function &function, const Row &row) {
  const std::string signature =
      fmt::format("{}({})", function.name, llvm::join(llvm::split(row["parameters"], ','), ", "));
  const std::string where = row["side"] == "any"
                                ? "every compiler"
                                : fmt::format("sm_{} and later and for nvcc's host pass", row["architecture"]);
  Draft draft = {
      {.span = function.nameSpan,
       .subject = signature,
       .message = fmt::format(
           "'{}' clashes with the one that CUDA {} and later declare for {}; define it only where the toolkit does not",
           signature, row["since"], where),
       .since = row.version("since")}};
  // A framework's build, as PyTorch's does, may switch the toolkit's operators off out of sight.
  if (!row["unless"].empty() && headersOf(project, unit).hasUnknown) {
    draft.finding.severity = Severity::Warning;
    draft.finding.message += fmt::format(", unless {} is defined", row["unless"]);
  }
  // Whatever does include it may ask for the architecture first.
  if (unit.isLoneHeader())
    draft.finding.severity = Severity::Warning;
  draft.finding.under(unit.condition);
  return draft;
}

std::vector<Finding> check(const Project &project) {
  const std::vector<Row> provided = readTable("provided");
  std::set<std::string_view> names;
  for (const Row &row : provided)
    for (const std::string_view name : row.list("names"))
      names.insert(name);
  NearbyTokens tokens(project.files);
  std::vector<Draft> drafts;
  for (const Unit &unit : project.sources.units)
    for (const Function &function : unit.functions) {
      const bool isTemplate = function.templateHeader || project.files.text(function.span).starts_with("template");
      if (function.isMember || isTemplate || !names.contains(function.name) ||
          isNamedLikeToolkitHeader(function.span.file))
        continue;
      const std::string parameters = parametersOf(function);
      const auto row = std::ranges::find_if(provided, [&](const Row &each) {
        return each["parameters"] == parameters && llvm::is_contained(each.list("names"), function.name) &&
               *each.version("since") <= project.settings.to && isSeenWith(each, unit, function);
      });
      if (row == provided.end() || (!(*row)["unless"].empty() && unit.defines((*row)["unless"])))
        continue;
      drafts.push_back(report(project, unit, function, *row));
      proposeFix(project, tokens, unit, function, *row, drafts.back());
      if (function.isDoubtful)
        drafts.back().finding.doubt("if the #if around it holds");
    }
  return addPrerequisites(project, std::move(drafts));
}

} // namespace

Rule clashingDefinition() { return {check}; }

} // namespace culift::rules
