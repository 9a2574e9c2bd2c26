#include "rules/textures/members.h"

#include "code/syntax_queries.h"
#include "model/files.h"
#include "rules/textures/inventory.h"
#include "text/lines.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

/// From the first token of the declaration, with any template headers, to its semicolon.
std::span<const Token> declarationAround(std::span<const Token> tokens, size_t name) {
  const auto isEdge = [](const Token &each) {
    return each.inDirective || llvm::is_contained({";", "{", "}", ":"}, each.text);
  };
  size_t first = name;
  while (first > 0 && !isEdge(tokens[first - 1]))
    --first;
  const auto end = std::ranges::find_if(tokens.subspan(name), isEdge);
  return end != tokens.end() && end->text == ";" ? std::span(tokens.begin() + first, end + 1)
                                                 : std::span<const Token>();
}

/// "Cache" for "app::Cache<T>::ref".
std::string_view classOf(const Variable &member) {
  const std::string_view name = member.name;
  const std::string_view owner = lastName(name.substr(0, name.rfind("::")));
  return owner.substr(0, owner.find('<'));
}

std::string typeOf(const Files &files, std::span<const Token> type) {
  std::string text(files.text(type.front().span.through(type.back().span)));
  if (const std::optional<Row> row = findTextureType(type.front().text))
    text.replace(0, type.front().text.size(), fmt::format("tex_compat::{}", (*row)["replacement"]));
  return text;
}

} // namespace

std::optional<Edit> toAccessor(const Files &files, std::span<const Token> tokens, size_t name, const Variable &member) {
  const std::span<const Token> all = declarationAround(tokens, name);
  if (all.empty() || &tokens[name] - all.data() < 2)
    return std::nullopt;
  const Span whole = all.front().span.through(all.back().span);
  const std::span<const Token> head = all.first(&tokens[name] - all.data());
  const std::span<const Token> initializer = all.subspan(head.size() + 1, all.size() - head.size() - 2);
  if (head.back().text == "::") {
    const bool isDefault = initializer.empty() || (initializer.size() == 2 && initializer.back().text == "0");
    return isDefault ? std::optional(Edit{removalOf(files, whole), ""}) : std::nullopt;
  }
  // The line tells the members of one class apart, so no other may follow on it.
  const std::span<const Token> rest = tokens.subspan(name + 1);
  const std::span<const Token> line(rest.begin(), std::ranges::find_if(rest, &Token::startsLine));
  const bool sharesLine = std::ranges::find(line, "static", &Token::text) != line.end();
  if (sharesLine || head.front().text != "static" || head.back().text == "," || !initializer.empty())
    return std::nullopt;
  return Edit{whole,
              fmt::format("static __host__ __device__ {0} &{1}() {{ return tex_compat::member<{0}, {2}, __LINE__>; }}",
                          typeOf(files, head.subspan(1)), tokens[name].text, classOf(member))};
}

} // namespace culift
