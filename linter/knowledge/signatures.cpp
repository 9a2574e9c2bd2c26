#include "knowledge/signatures.h"

#include "knowledge/table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace culift {
namespace {

OldSignature::Scope scopeOf(std::string_view cell) {
  using enum OldSignature::Scope;
  return llvm::StringSwitch<OldSignature::Scope>(cell).Case("c", C).Case("c-api", CApi).Case("host", Host).Default(All);
}

Wrapper::Parameter parameterFrom(llvm::StringRef text) {
  const auto [declaration, defaultValue] = text.split(" = ");
  return {declaration, declaration.substr(declaration.find_last_of(" *") + 1), defaultValue};
}

bool isInteger(llvm::StringRef type) {
  return llvm::all_of(llvm::split(type, ' '), [](llvm::StringRef word) {
    return llvm::is_contained({"signed", "unsigned", "char", "short", "int", "long"}, word);
  });
}

} // namespace

const Argument &OldSignature::telltaleOf(const Reference &call) const {
  return position == kLast ? call.arguments.back() : call.arguments[position - 1];
}

OldSignature::Match OldSignature::fits(const Reference &call) const {
  if (call.arguments.empty() || (count != 0 && static_cast<size_t>(count) != call.arguments.size()))
    return Match::No;
  if (position == 0)
    return Match::Yes;
  const Argument &argument = telltaleOf(call);
  if (oldType != "integer")
    return argument.type == oldType ? Match::Yes : Match::No;
  if (argument.type.empty() && !argument.value)
    return Match::Unknown;
  return argument.value || isInteger(argument.type) ? Match::Yes : Match::No;
}

std::vector<OldSignature> oldSignatures(std::string_view function) {
  std::vector<OldSignature> all;
  for (const Row &row : findRows("signatures", function))
    all.push_back({row["library"], *row.version("changed"), scopeOf(row["scope"]), row.number("count"),
                   row["position"] == "last" ? OldSignature::kLast : row.number("position"), row["old_type"]});
  return all;
}

bool Wrapper::accepts(size_t argumentCount) const {
  return argumentCount == parameters.size() ||
         (argumentCount < parameters.size() && !parameters[argumentCount].defaultValue.empty());
}

std::vector<Wrapper> wrappersFor(std::string_view function) {
  std::vector<Wrapper> all;
  for (const Row &row : findRows("wrappers", function)) {
    if (all.empty() || all.back().name != row["wrapper"]) {
      all.push_back({row["wrapper"], row["result"]});
      for (const std::string_view parameter : row.list("parameters"))
        all.back().parameters.push_back(parameterFrom(parameter));
    }
    const auto statements = llvm::split(row["body"], "; ");
    all.back().bodies.push_back({*row.version("since"), {statements.begin(), statements.end()}});
  }
  return all;
}

bool isLineOfWrapper(std::string_view line) {
  const llvm::StringRef statement = llvm::StringRef(line).trim().rtrim(';');
  return llvm::any_of(readTable("wrappers"),
                      [&](const Row &row) { return llvm::is_contained(llvm::split(row["body"], "; "), statement); });
}

} // namespace culift
