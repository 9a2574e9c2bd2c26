#pragma once

#include "model/version.h"

#include "model/source_facts.h"
#include <string_view>
#include <vector>

namespace culift {

/// A form of call that stops compiling although the function remains: a row of rules/data/signatures.tsv.
struct OldSignature {
  /// Who is affected. C++ is spared by a default argument (C), an overload in cuda_runtime.h (CApi), or one
  /// there that only CUDA files see (Host).
  enum class Scope { All, C, CApi, Host };
  static constexpr int kLast = -1;

  std::string_view library;
  Version changed;
  Scope scope = Scope::All;
  int count = 0;            ///< Of the arguments; 0 for any.
  int position = 0;         ///< From 1, or kLast; 0 if the count alone tells.
  std::string_view oldType; ///< Of the argument at `position`; "integer" for any such type.

  enum class Match { No, Unknown, Yes };
  /// Whether the call has this form.
  Match fits(const Reference &call) const;
  const Argument &telltaleOf(const Reference &call) const;
};

std::vector<OldSignature> oldSignatures(std::string_view function);

/// A function that takes the old parameters and makes the call that each release wants: rules/data/wrappers.tsv.
struct Wrapper {
  struct Parameter {
    std::string_view declaration;
    std::string_view name;
    std::string_view defaultValue;
  };
  struct Body {
    Version since;
    std::vector<std::string_view> statements;
  };

  std::string_view name;
  std::string_view result;
  std::vector<Parameter> parameters;
  std::vector<Body> bodies; ///< Newest first.

  bool accepts(size_t argumentCount) const;
};

std::vector<Wrapper> wrappersFor(std::string_view function);
/// Whether the line is one statement of some wrapper's body.
bool isLineOfWrapper(std::string_view line);

} // namespace culift
