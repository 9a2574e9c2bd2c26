#pragma once

#include "builds/words.h"

#include <memory>
#include <optional>

namespace culift::shell {

struct Redirection {
  int descriptor = 1;
  std::string operation; ///< ">", ">&", "<<" and so on.
  TracedText target;
  std::shared_ptr<TracedText> hereDocument;
};

/// A command of a script. Words are kept as written, with their quotes.
struct Node {
  enum class Kind {
    Simple,     ///< `words`.
    Sequence,   ///< Each child in turn.
    Chain,      ///< Children joined by && and ||.
    Pipeline,   ///< Each child reads the one before.
    Not,        ///< One child.
    Subshell,   ///< One child.
    If,         ///< Test, body and perhaps an alternative.
    While,      ///< Test and body.
    For,        ///< The variable and its values in `words`, and a body.
    Case,       ///< The subject in `words`, and a Sequence with patterns in `words` for each item.
    Function,   ///< The name in `words`, and a body.
    Arithmetic, ///< (( expression ))
  };

  Kind kind = Kind::Sequence;
  Words words;
  std::vector<Node> children;
  std::vector<Redirection> redirections;
  bool followsOr = false; ///< In a Chain.
  Span span;
};

constexpr int kDeepestSyntax = 64;

struct Script {
  Node body; ///< The commands before any error.
  std::optional<Span> error;
};

/// Reads POSIX shell, and Bash's arrays, [[ ]] and (( )).
Script parseScript(const TracedText &text);

/// One past the quoted text, substitution or escaped character that starts at `at`; else `at + 1`.
size_t skipQuoted(std::string_view text, size_t at);
/// The length of "NAME=", "NAME+=" or "NAME[index]=" at the start of a word, or 0.
size_t assignmentPrefix(std::string_view word);

} // namespace culift::shell
