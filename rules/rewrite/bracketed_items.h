#pragma once

#include "rules/rewrite/build_text.h"

namespace culift {

/// The items between a pair of brackets in setup.py or meson.build: the arguments of a call, a list or a dictionary.
class BracketedItems {
public:
  /// Nothing unless `whole` ends with such a pair, after at most a name.
  static std::optional<BracketedItems> of(const BuildText &text, Span whole);

  char bracket() const { return text_[open_]; }
  bool hasItemLike(std::string_view pattern) const;
  /// The value of `name=value`, `name: value` or `'name': value`. An empty span if there is none.
  Span valueOf(std::string_view name) const;
  /// Adds items at the end, laid out like the last one.
  Edit append(std::span<const std::string> items) const;

private:
  BracketedItems(const BuildText &text, size_t open) : text_(text), open_(open) {}

  BuildText text_;
  size_t open_;
  std::vector<Span> items_;
};

} // namespace culift
