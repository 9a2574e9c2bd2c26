#pragma once

#include "builds/plain_values.h"
#include "builds/words.h"

#include <initializer_list>
#include <map>
#include <optional>

namespace culift::cmake {

using Values = std::span<const TracedText>;

enum class Empties { Drop, Keep };

Words splitList(const TracedText &list, Empties empties = Empties::Drop);
inline TracedText joinList(Values items) { return join(items, ";"); }
void appendToList(TracedText &list, const TracedText &more);

/// Whether nothing at all is known of the text.
bool isOpaque(const TracedText &text);
/// The truth of a variable's value. Text that is partly known is true, as no false constant is made that way.
Truth truthOf(const TracedText &value);
bool isTrueConstant(std::string_view text);
bool isFalseConstant(std::string_view text);
/// NAME from ENV{NAME}.
std::optional<std::string> environmentName(std::string_view text);

/// Arguments grouped under the keyword that precedes them.
class Keywords {
public:
  Keywords(Values arguments, std::initializer_list<std::string_view> keywords);

  /// Those before the first keyword.
  const Words &leading() const { return (*this)[""]; }
  const Words &operator[](std::string_view keyword) const;
  bool has(std::string_view keyword) const { return groups_.contains(keyword); }
  /// The first argument after the keyword, or empty text.
  TracedText first(std::string_view keyword) const;

private:
  std::map<std::string_view, Words> groups_;
};

} // namespace culift::cmake
