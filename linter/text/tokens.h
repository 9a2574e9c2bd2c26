#pragma once

#include "model/files.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <span>
#include <string_view>
#include <vector>

namespace culift {

/// A C++ token as written, before any preprocessing.
struct Token {
  enum class Kind { Word, Number, String, Punctuation, Comment };

  Kind kind = Kind::Punctuation;
  std::string_view text;
  Span span;
  bool startsLine = false;
  bool inDirective = false;
};

enum class Comments { Skip, Keep };

/// The tokens in `span`, which must start between two tokens. Span::whole() gives those of the file.
std::vector<Token> tokensIn(const Files &files, Span span, Comments comments = Comments::Skip);
void forEachToken(const Files &files, Span span, Comments comments, llvm::function_ref<void(const Token &)> visit);
/// Those of the whole file, which is lexed once.
std::span<const Token> tokensOf(const Files &files, Path file);

} // namespace culift
