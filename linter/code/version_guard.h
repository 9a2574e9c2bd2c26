#pragma once

#include "model/settings.h"

#include <optional>
#include <string>
#include <string_view>

namespace culift {

/// Whether code that needs `since` would fail with the toolkit being left: --from, or else any that can be a target.
bool needsGuard(const Settings &settings, std::optional<Version> since);

/// A preprocessor test that tells releases apart, once `header` is included.
struct VersionTest {
  std::string_view macro;
  std::string_view header;
  int value = 0;

  std::string atLeast() const; ///< "CUDART_VERSION >= 13000".
  std::string below() const;
};

/// For a library of rules/data/api-libraries.tsv. Nothing if it has no macro that changes with `release`.
std::optional<VersionTest> versionTest(std::string_view library, Version release);

/// "#if TEST", `current`, "#else", `old`, "#endif". The code is whole lines.
std::string eitherVersion(const VersionTest &test, std::string_view current, std::string_view old);

} // namespace culift
