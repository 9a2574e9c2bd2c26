#include "code/token_brackets.h"
#include "knowledge/table.h"
#include "model/file_kinds.h"
#include "rules/rule.h"
#include "text/file_index.h"

#include "builds/words.h"
#include <fmt/format.h>

namespace culift::rules {
namespace {

using Tokens = std::span<const Token>;

bool isAmbiguousIn(std::string_view name, Version target) {
  return llvm::any_of(findRows("ambiguous-algorithms", name),
                      [&](const Row &row) { return llvm::is_contained(row.list("releases"), target.str()); });
}

/// Follows, in the order of the file, which names stand for zip iterators or their types.
class ZipNames {
public:
  bool holdsZip(Tokens tokens) const {
    for (const auto &[at, token] : llvm::enumerate(tokens))
      if (names_.contains(token.text) && (at < 2 || tokens[at - 1].text != "::" || tokens[at - 2].text == "thrust"))
        return true;
    return false;
  }

  /// `statement` ends before its semicolon.
  void read(Tokens statement) {
    const size_t equals = std::ranges::find(statement, "=", &Token::text) - statement.begin();
    if (statement.size() < 2 || equals == 0)
      return;
    const bool endsInArguments = equals == statement.size() && statement.back().text == ")";
    const size_t end = endsInArguments ? openingBracket(statement, equals - 1).value_or(0) : equals;
    if (end < 2 || statement[end - 1].kind != Token::Kind::Word ||
        isOneOf(statement[end - 2].text, {"::", ".", "->", "return"}))
      return;
    const bool takesValuesType = isOneOf(statement[end - 2].text, {"auto", "using"});
    const Tokens type = takesValuesType ? statement.subspan(end, std::min<size_t>(4, statement.size() - end))
                                        : statement.first(end - 1);
    if (holdsZip(type))
      names_.insert(statement[end - 1].text);
    else if (!statement[end - 1].text.ends_with("zip_iterator"))
      names_.erase(statement[end - 1].text);
  }

private:
  std::set<std::string_view> names_{"zip_iterator", "make_zip_iterator"};
};

void checkFile(const Project &project, Path file, std::vector<Finding> &findings) {
  const Version target = project.settings.to;
  const FileIndex &index = indexOf(project.files, file);
  std::vector<Token> all;
  llvm::copy_if(tokensOf(project.files, file), std::back_inserter(all), [&](const Token &token) {
    return !token.inDirective &&
           llvm::none_of(index.branchesDeciding(index.branchAt(token.span.offset)),
                         [&](const FileIndex::Branch *branch) {
                           return branch->body.contains(token.span) &&
                                  project.files.text(index.directives[branch->directive].operands) == "0";
                         });
  });
  const Tokens tokens = all;
  ZipNames zips;
  for (size_t at = 1, start = 0; at + 1 < tokens.size(); ++at) {
    const Token &name = tokens[at], &before = tokens[at - 1];
    if (name.text == ";")
      zips.read(tokens.subspan(start, at - start));
    if (isOneOf(name.text, {";", "{", "}"}))
      start = at + 1;
    const bool isBareCall = tokens[at + 1].text == "(" && !isOneOf(before.text, {"::", ".", "->", ">", "&", "*"}) &&
                            (before.kind != Token::Kind::Word || isOneOf(before.text, {"return", "else"}));
    if (!isBareCall || !isAmbiguousIn(name.text, target))
      continue;
    const auto startsWithZip = [&](Tokens argument) {
      return zips.holdsZip(argument.first(std::min<size_t>(3, argument.size())));
    };
    if (const std::vector<Tokens> arguments = argumentsAt(tokens, at + 1);
        arguments.size() < 2 || llvm::none_of(arguments, startsWithZip))
      continue;
    findings.push_back(
        {.severity = Severity::Warning,
         .span = name.span,
         .subject = std::string(name.text),
         .message = fmt::format("in CUDA {}, '{}' on zip iterators may also mean cuda::std's; write 'thrust::{}'",
                                target.str(), name.text, name.text),
         .fix = Fix{"name Thrust's",
                    {{name.span.atStart(), "thrust::"}},
                    {"the call does not mean a function of the project"}}});
    if (index.isConditional(name.span.offset))
      findings.back().doubt();
  }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Path file : llvm::make_filter_range(project.inventory->files, isSourceFile))
    if (project.files.text(file).find("zip_iterator") != std::string_view::npos &&
        indexOf(project.files, file).mentions("thrust") &&
        !llvm::is_contained(indexOf(project.files, file).namespaces, "thrust"))
      checkFile(project, file, findings);
  return findings;
}

} // namespace

Rule ambiguousAlgorithm() { return {.check = check, .yieldsToCompiler = true}; }

} // namespace culift::rules
