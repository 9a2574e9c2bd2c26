#include "knowledge/api.h"
#include "knowledge/signatures.h"
#include "knowledge/toolkit_headers.h"
#include "rules/pins/release_tests.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

using Kind = python::Token::Kind;

/// The line `cdef extern from "header":` around a declaration.
const ScriptLine *externBlockOf(const ScriptLine &line) {
  const ScriptLine *block = line.parent;
  while (block && (*block)[1] != "extern")
    block = block->parent;
  return block;
}

/// Cython may give a C name another of its own: `struct Properties "cudaDeviceProp"`.
std::string nameInC(const ScriptLine &line, size_t at) {
  const bool isRenamed = at + 1 < line.tokens.size() && line.tokens[at + 1].kind == Kind::String;
  return line.tokens[isRenamed ? at + 1 : at].text.str();
}

/// "cudaDeviceProp::" for a line within that struct.
std::string ownerOf(const ScriptLine &line) {
  const ScriptLine &parent = *line.parent;
  for (size_t at = 0; at + 1 < parent.tokens.size(); ++at)
    if (parent[at] == "struct")
      return nameInC(parent, at + 1) + "::";
  return "";
}

/// The first word of each parameter, past `const`.
std::vector<std::string_view> parameterTypes(const ScriptLine &line, size_t open) {
  std::vector<std::string_view> types;
  for (size_t at = open; at + 1 < line.tokens.size() && line[at + 1] != ")"; ++at)
    if (at == open || line[at] == ",")
      types.push_back(line[at + (line[at + 1] == "const" ? 2 : 1)]);
  return types;
}

std::optional<Finding> faultOf(const ScriptLine &line, size_t at, Version target) {
  const std::string name = ownerOf(line) + nameInC(line, at);
  if (const std::optional<Api> api = findApi(name); api && api->isRemovedIn(target) && api->library != "device")
    return Finding{.subject = name,
                   .message = fmt::format("CUDA {} has no '{}'; {}", target.str(), name, successorOf(*api).advice),
                   .since = api->removed};
  if (line[at + 1] != "(")
    return std::nullopt;
  const std::vector<std::string_view> types = parameterTypes(line, at + 1);
  for (const OldSignature &old : oldSignatures(name)) {
    const size_t position = old.position == OldSignature::kLast ? types.size() : old.position;
    const bool hasOldType = position == 0 || (position <= types.size() &&
                                              types[position - 1] == (old.oldType == "integer" ? "int" : old.oldType));
    if (old.changed <= target && hasOldType && (old.count == 0 || std::cmp_equal(old.count, types.size())))
      // C++ may be spared by an overload, and the language of the module is not known.
      return Finding{.severity = old.scope == OldSignature::Scope::All ? Severity::Error : Severity::Warning,
                     .subject = name,
                     .message = fmt::format("'{}' takes other parameters since CUDA {}", name, old.changed.str()),
                     .since = old.changed};
  }
  return std::nullopt;
}

std::vector<Finding> check(const Project &project) {
  std::vector<std::pair<const ScriptLine *, bool>> declarations; ///< With whether it is surely compiled.
  std::set<std::string> sureUses;
  std::map<std::string, std::vector<RelatedPlace>> uses; ///< A field with its dot.
  for (const Path file : llvm::make_filter_range(project.inventory->files, isCythonFile)) {
    const ReleaseTests tests(project.files, file);
    for (const ScriptLine &line : linesOf(project.files, file)) {
      if (tests.isReached(line, project.settings.to, /*onlyCompileTime=*/true) == false || line[0] == "from")
        continue;
      // Only its name says that a variable holds the release, which can spare a finding but makes no error.
      const bool isCompiled = !line.under({"IF", "ELIF", "ELSE"});
      if (externBlockOf(line)) {
        declarations.emplace_back(&line, isCompiled);
        continue;
      }
      const auto noteUse = [&](const std::string &name, Span span) {
        uses[name].push_back({span, "used here"});
        if (isCompiled)
          sureUses.insert(name);
      };
      for (const auto &[at, token] : llvm::enumerate(line.tokens)) {
        if (token.kind == Kind::Name)
          noteUse(token.text.str(), token.span);
        if (token.kind == Kind::Name && at > 0 && line[at - 1] == ".")
          noteUse("." + token.text.str(), token.span);
      }
    }
  }

  std::vector<Finding> findings;
  for (const auto &[line, isSure] : declarations)
    for (size_t at = 0; at < line->tokens.size() && (*line)[at] != "("; ++at) {
      const auto use = uses.find((ownerOf(*line).empty() ? "" : ".") + std::string((*line)[at]));
      std::optional<Finding> finding = line->tokens[at].kind == Kind::Name && use != uses.end()
                                           ? faultOf(*line, at, project.settings.to)
                                           : std::nullopt;
      if (!finding)
        continue;
      finding->span = line->tokens[at].span;
      finding->related = use->second;
      const std::vector<python::Token> &block = externBlockOf(*line)->tokens;
      if (block.size() < 4 ||
          describeHeader(llvm::StringRef(block[3].text.str()).trim("<>")).origin != HeaderOrigin::Toolkit ||
          block[3].kind != Kind::String)
        finding->doubt("unless the project's own header supplies it");
      else if (!isSure || !sureUses.contains(use->first))
        finding->doubt("if the IF around it holds");
      findings.push_back(std::move(*finding));
    }
  return findings;
}

} // namespace

Rule cythonDeclaration() { return {check}; }

} // namespace culift::rules
