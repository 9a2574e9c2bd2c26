#pragma once

#include "knowledge/table.h"
#include "model/version.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// A public name that some release deprecates or removes: a row of rules/data/api.tsv.
struct Api {
  enum class Kind { Function, Type, Constant, Field, Macro, Header };

  std::string_view name; ///< "cudaThreadExit", "cub::Max", "cudaDeviceProp::clockRate", "nvToolsExt.h".
  std::string_view library;
  Kind kind = Kind::Function;
  std::optional<Version> deprecated;
  bool compilerWarns = false; ///< As opposed to a deprecation that only a comment or a manual states.
  /// The removal lies after `lastSeen` and no later than `removed`.
  std::optional<Version> lastSeen;
  std::optional<Version> removed;
  std::optional<Version> unexported;  ///< The first release whose shared library lacks the symbol.
  std::string_view alias;             ///< What a removed macro stood for.
  std::optional<Version> lastMissing; ///< Set if a later release has the name again.

  std::string_view kindName() const;
  bool isRemovedIn(Version release) const {
    return removed && *removed <= release && release <= lastMissing.value_or(release);
  }
  /// Whether `release` lies in the stretch where the removal happened, and was not measured.
  bool mayBeRemovedIn(Version release) const {
    return removed && lastSeen && *lastSeen < release && release < *removed;
  }
  /// Whether `removed` is the very release that removed it.
  bool isRemovalExact() const;
  bool warnsIn(Version release) const { return compilerWarns && deprecated && *deprecated <= release; }
};

std::optional<Api> findApi(std::string_view name);
/// Reads the whole table, so it is not for the path of a check.
std::vector<Api> allApis();

/// What to do about an Api: a row of rules/data/successors.tsv, with the name filled in.
struct Successor {
  /// README.md says what each does with `replacement`.
  enum class Fix {
    None,
    Rename,
    Call,
    Define,
    Case,
    Idle,
    Wrapper,
    Attribute,
    Member,
    Base,
    Identity,
    Context,
    Retype,
    Header,
    Sketch,
    Support
  };

  std::string_view rule; ///< Set if the name has a rule of its own, such as "legacy-launch".
  Fix fix = Fix::None;
  std::string replacement;
  std::optional<Version> since; ///< Set if the replacement is missing from a release that has the old name.
  std::vector<std::string_view> headers;
  std::string_view assumption; ///< Set if the fix is unsafe.
  std::string advice;          ///< Never empty: "use 'cudaDeviceReset'".

  /// Whether the finding and its fix rest on nothing but the use itself.
  bool isLocal() const {
    return rule.empty() &&
           llvm::is_contained({Fix::None, Fix::Rename, Fix::Call, Fix::Idle, Fix::Case, Fix::Define}, fix);
  }
};

Successor successorOf(const Api &api);

/// "the CUDA runtime" for "runtime", "cuSPARSE" for "cusparse".
std::string_view libraryTitle(std::string_view library);

} // namespace culift
