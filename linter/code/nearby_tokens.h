#pragma once

#include "text/tokens.h"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace culift {

/// The written tokens around a place.
class NearbyTokens {
public:
  explicit NearbyTokens(const Files &files) : files_(files) {}

  /// All tokens of the file that end before `span`, or start after it.
  std::span<const Token> before(Span span);
  std::span<const Token> after(Span span);
  std::span<const Token> within(Span span);
  /// The text of the nearest token on that side, or of one `skip` further out. Empty at the file's edge.
  std::string_view previous(Span span, size_t skip = 0);
  std::string_view next(Span span, size_t skip = 0);

  /// Whether the expression is assigned or stepped, or its address is taken.
  bool mayBeWrittenTo(Span expression);

  struct TemplateArguments {
    Span brackets;
    std::vector<std::string_view> arguments;
  };
  /// The list in angle brackets that follows a name, if one does.
  std::optional<TemplateArguments> templateArgumentsAfter(Span name);

private:
  const Files &files_;
};

} // namespace culift
