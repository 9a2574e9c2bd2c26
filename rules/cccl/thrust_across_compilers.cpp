#include "code/nearby_tokens.h"
#include "knowledge/build_changes.h"
#include "program/link_graph.h"
#include "program/step_units.h"
#include "rules/rule.h"
#include "text/file_index.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

/// Others, such as thrust::pair, are aliases of libcu++'s types.
constexpr auto kOwnTypes =
    std::to_array<std::string_view>({"thrust::complex", "thrust::device_ptr", "thrust::device_vector",
                                     "thrust::host_vector", "thrust::universal_vector"});

/// What follows the parameters that are open at the first of `tokens`.
std::string_view afterParameters(std::span<const Token> tokens) {
  int depth = 1;
  for (const Token &token : tokens) {
    if (depth == 0 && token.text != "const" && token.text != "noexcept")
      return token.text;
    depth += (token.text == "(") - (token.text == ")");
  }
  return "";
}

/// The function that is declared, without a body, with the type among its parameters.
const Token *functionTaking(NearbyTokens &tokens, Span type) {
  const Token *name = nullptr;
  for (const Token &token : llvm::reverse(tokens.before(type))) {
    if (token.text == ";" || token.text == "{" || token.text == "}" || token.inDirective)
      break;
    if (llvm::is_contained<std::string_view>({"template", "static", "inline", "typedef", "\"C\"", ")"}, token.text))
      return nullptr;
    if (token.text == "(" && !name)
      name = &token - 1;
  }
  return name && name->kind == Token::Kind::Word && afterParameters(tokens.after(type)) == ";" ? name : nullptr;
}

enum class Role { None, Calls, Defines };

Role roleOf(const Files &files, Path file, std::string_view function) {
  Role role = Role::None;
  if (!indexOf(files, file).mentions(function))
    return role;
  const std::vector<Token> tokens = tokensOutsideConditions(files, file);
  for (size_t at = 0; at + 2 < tokens.size(); ++at)
    if (tokens[at].text == function && tokens[at + 1].text == "(")
      role = std::max(role, afterParameters(std::span(tokens).subspan(at + 2)) == "{" ? Role::Defines : Role::Calls);
  return role;
}

void compare(const Project &project, const Unit &host, const Unit &cuda, const Link &link,
             std::vector<Finding> &findings) {
  NearbyTokens tokens(project.files);
  for (const Reference &type : host.references) {
    const Token *function = llvm::is_contained(kOwnTypes, type.name) ? functionTaking(tokens, type.qualified) : nullptr;
    if (!function || std::ranges::find(cuda.references, type.span, &Reference::span) == cuda.references.end() ||
        indexOf(project.files, type.span.file).mentions("extern"))
      continue;
    const Role ofHost = roleOf(project.files, host.file, function->text),
               ofCuda = roleOf(project.files, cuda.file, function->text);
    if (ofHost == ofCuda || ofHost == Role::None || ofCuda == Role::None)
      continue;
    const Path caller = ofHost == Role::Calls ? host.file : cuda.file;
    const Version since = releaseThatBrought("thrust-abi-namespace");
    Finding finding{.span = std::ranges::find(tokensOf(project.files, caller), function->text, &Token::text)->span,
                    .subject = std::string(function->text),
                    .message = fmt::format("'{}' takes a {}, which nvcc and the host compiler name differently as of "
                                           "CUDA {}, so the link fails; compile {} with nvcc",
                                           function->text, type.name, since.str(), host.file.shown()),
                    .since = since,
                    .related = {{function->span, "declared here"}}};
    findings.push_back(finding.under(link.condition));
  }
}

bool usesAbiNamespace(const Unit &unit) {
  return llvm::any_of(unit.references,
                      [](const Reference &each) { return llvm::is_contained(kOwnTypes, each.name); }) &&
         llvm::none_of(std::array{"THRUST_DISABLE_ABI_NAMESPACE", "THRUST_WRAPPED_NAMESPACE",
                                  "THRUST_CUB_WRAPPED_NAMESPACE", "THRUST_DEVICE_SYSTEM"},
                       [&](const char *macro) { return unit.defines(macro); }) &&
         llvm::none_of(unit.includes,
                       [](const Include &each) { return each.name.starts_with("thrust/") && !each.resolved.empty(); });
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  if (project.settings.to < releaseThatBrought("thrust-abi-namespace") ||
      llvm::none_of(project.sources.units, [](const Unit &unit) { return !unit.isCuda && usesAbiNamespace(unit); }))
    return findings;
  const StepUnits units(project);
  for (const Link &link : linkGraphOf(project).links()) {
    std::vector<const Unit *> host, cuda;
    for (const LinkItem &item : link.items)
      if (item.source && link.isFinal() && !item.madeBy->hasUnknownWords &&
          (item.isCuda() || item.madeBy->driver != Driver::Nvcc))
        for (const Unit *unit : units.of(*item.madeBy))
          if (unit->file == item.source->file && usesAbiNamespace(*unit))
            (item.isCuda() ? cuda : host).push_back(unit);
    for (const Unit *one : host)
      for (const Unit *other : cuda)
        compare(project, *one, *other, link, findings);
  }
  return findings;
}

} // namespace

Rule thrustAcrossCompilers() { return {check}; }

} // namespace culift::rules
