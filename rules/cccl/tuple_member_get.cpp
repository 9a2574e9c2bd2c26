#include "code/nearby_tokens.h"
#include "knowledge/build_changes.h"
#include "rules/api/api_uses.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

constexpr std::string_view kMember = "thrust::tuple::get";

/// "*next" for "next->template get". Empty unless the object is written right before the name, outside any macro.
std::string objectOf(const Files &files, const Reference &use) {
  std::vector<Token> tokens = tokensIn(files, use.qualified);
  if (!use.call || !use.site.contains(use.qualified) || tokens.size() < 3)
    return "";
  tokens.resize(tokens.size() - (tokens[tokens.size() - 2].text == "template" ? 2 : 1));
  const bool isPointer = tokens.back().text == "->";
  if (tokens.size() < 2 || (!isPointer && tokens.back().text != "."))
    return "";
  tokens.pop_back();
  const bool isDereference = tokens.size() == 4 && tokens[0].text == "(" && tokens[1].text == "*" && !isPointer;
  const Span object =
      isDereference ? tokens[1].span.through(tokens[2].span) : tokens.front().span.through(tokens.back().span);
  return fmt::format("{}{}", isPointer ? "*" : "", files.text(object));
}

/// "<0>" for "get<0>()".
std::string_view indexOf(const Files &files, const Reference &use) {
  const std::vector<Token> tokens = tokensIn(files, use.call);
  return files.text(tokens[1].span.through(tokens[tokens.size() - 3].span));
}

/// The old free function gives only a constant element of a temporary, such as that of a zip iterator.
bool mayBeTemporary(std::string_view object) {
  return object.starts_with('*') || object.ends_with(')') || object.ends_with(']');
}

Finding judge(const Project &project, NearbyTokens &tokens, const Reference &use, Version since) {
  const Files &files = project.files;
  Finding finding{.span = use.span, .subject = use.name, .since = since};
  std::string replacement = "thrust::get<N>(tuple)";
  if (const std::string object = objectOf(files, use); object.empty()) {
    finding.manual = "the macro or template around it may be given other tuples too\n"
                     "if all of them are Thrust's, call the free function";
  } else {
    replacement = fmt::format("thrust::get{}({})", indexOf(files, use), object);
    finding.fix = Fix{"write " + replacement, {{use.qualified.through(use.call), replacement}}};
    if (project.settings.from < since && mayBeTemporary(object) &&
        tokens.mayBeWrittenTo(use.qualified.through(use.call))) {
      finding.fix->assume(fmt::format("CUDA {} or later builds it, or the tuple is no temporary", since.str()));
    }
  }
  finding.message =
      fmt::format("the member 'get' of thrust::tuple was removed in CUDA {}; write {}", since.str(), replacement);
  weighCertainty(use, finding);
  return finding;
}

std::vector<Finding> check(const Project &project) {
  const Version since = releaseThatBrought("thrust-standard-tuple");
  NearbyTokens tokens(project.files);
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units)
    for (const Reference &use : unit.references)
      if (use.kind == Reference::Kind::Field && use.name == kMember && since <= project.settings.to)
        findings.push_back(judge(project, tokens, use, since).under(unit.condition));
  return findings;
}

} // namespace

Rule tupleMemberGet() { return {check}; }

} // namespace culift::rules
